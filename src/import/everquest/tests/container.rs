//! The forms of archive, and what any WLD file may hold.

use flate2::Compression;

use super::*;
use crate::import::everquest::pfs::crc;

#[test]
fn the_crc_of_a_name_is_the_games() {
    assert_eq!(crc(b"biped_chr.wld"), 0xD1F9_7317);
}

#[test]
fn members_are_found_in_every_form_of_archive() {
    let mut wld = pair_wld();
    wld.add(0x99, "SPANS_BLOCKS", &[7; 20_000]);
    let image = |colour| bmp(&[colour], &[0], false);
    let files = [("other.bmp", image(RED)), ("a.wld", wld.bytes()), ("orcch0001.bmp", image(GREEN))];
    let right: fn(&str) -> u32 = |name| crc(name.as_bytes());
    let wrong: fn(&str) -> u32 = |name| 100 - name.len() as u32;
    for (list_crc, crc) in [(Some(0x6158_0AC9), right), (Some(u32::MAX), right), (Some(5), wrong), (None, right)] {
        let bytes = archive_with(&files, list_crc, Compression::best(), crc);
        for without_footer in [0, 9] {
            let model = load(&bytes[..bytes.len() - without_footer], &Options::default()).unwrap();
            assert_eq!(model.images()[0].rgba[..3], GREEN, "{list_crc:?}");
        }
    }
}

#[test]
fn a_crc_counts_for_more_than_the_order_of_names() {
    let files = [("a.wld", bmp(&[GREEN], &[0], false)), ("orcch0001.bmp", pair_wld().bytes())];
    let swapped = |name: &str| crc(if name == "a.wld" { b"orcch0001.bmp" } else { b"a.wld" });
    let bytes = archive_with(&files, Some(u32::MAX), Compression::fast(), swapped);
    assert_eq!(load(&bytes, &Options::default()).unwrap().images()[0].rgba[..3], GREEN);
}

#[test]
fn models_come_from_every_wld_of_an_archive() {
    let mut other = Writer::default();
    other.character("BAT", &[]);
    let model = load(&archive(&[("a.wld", pair_wld().bytes()), ("b.wld", other.bytes())]), &Options::default());
    assert_eq!(model.unwrap().choices().model.all, ["BAT", "HUM", "ORC"]);
}

#[test]
fn references_may_be_names_and_names_may_be_outside_the_pool() {
    let mut wld = Writer::default();
    let link = wld.mesh("BOX_DMSPRITEDEF", &Shape::triangle(0, 0));
    let name = wld.name("BOX_DMSPRITEDEF");
    wld.patch(link, 0, name);
    wld.fragments[link as usize - 1].1[..4].copy_from_slice(&0xFF00_0000u32.to_le_bytes());
    // With a current action, a location and two levels of detail.
    wld.add(
        0x14,
        "BOX_ACTORDEF",
        &[words(&[3, 0, 1, 2, 0]), vec![0xFF; 32], words(&[2, 0, 9, 9, link, 0, 0])].concat(),
    );
    assert_eq!(part_names(&open(&wld)), ["BOX_DMSPRITEDEF"]);
}
