//! Writes the body of a text file in each of the encodings.

use flate2::{Compress, Compression, FlushCompress};

pub fn all(body: &str) -> Vec<Vec<u8>> {
    let wide_text = format!("xof 0302txt 0064{body}").into_bytes();
    let plain = [text(body), wide_text, binary(body, false), binary(body, true)];
    let packed = plain.each_ref().map(|file| mszip(file, 400));
    plain.into_iter().chain(packed).collect()
}

pub fn text(body: &str) -> Vec<u8> {
    format!("xof 0303txt 0032{body}").into_bytes()
}

/// A number with a point is a float. Runs of one kind of number share a list, whatever fields they belong to.
pub fn binary(body: &str, doubles: bool) -> Vec<u8> {
    let mut file = format!("xof 0303bin 00{}", if doubles { 64 } else { 32 }).into_bytes();
    let lines: Vec<&str> = body.lines().filter(|line| !line.starts_with(['#', '/'])).collect();
    let mut tokens: Vec<(u16, usize, Vec<u8>)> = Vec::new();
    for (index, piece) in lines.join(" ").split('"').enumerate() {
        if index % 2 == 1 {
            tokens.extend([(2, piece.len(), piece.into()), (20, 0, Vec::new())]);
            continue;
        }
        for word in piece.replace([',', ';'], " ").replace('{', " { ").replace('}', " } ").split_whitespace() {
            let token = match (word, word.parse::<u32>(), word.parse::<f64>()) {
                ("{", ..) => (10, 0, Vec::new()),
                ("}", ..) => (11, 0, Vec::new()),
                ("template", ..) => (31, 0, Vec::new()),
                ("FLOAT", ..) => (42, 0, Vec::new()),
                _ if word.starts_with('<') => (5, 0, vec![11; 16]),
                (_, Ok(integer), _) => (6, 1, integer.to_le_bytes().into()),
                (_, _, Ok(float)) if doubles => (7, 1, float.to_le_bytes().into()),
                (_, _, Ok(float)) => (7, 1, (float as f32).to_le_bytes().into()),
                _ => (1, word.len(), word.into()),
            };
            match tokens.last_mut() {
                Some((kind @ (6 | 7), count, payload)) if *kind == token.0 => {
                    *count += 1;
                    payload.extend(token.2);
                }
                _ => tokens.push(token),
            }
        }
    }
    for (kind, count, payload) in tokens {
        let kind = if (kind, count) == (6, 1) { 3 } else { kind };
        file.extend(kind.to_le_bytes());
        if matches!(kind, 1 | 2 | 6 | 7) {
            file.extend((count as u32).to_le_bytes());
        }
        file.extend(payload);
    }
    file
}

/// One compressor is flushed after each block, so that later blocks refer back into earlier ones.
pub fn mszip(plain: &[u8], block_bytes: usize) -> Vec<u8> {
    const EMPTY_LAST_BLOCK: [u8; 2] = [3, 0];
    let mut file = plain[..16].to_vec();
    file[9..12].copy_from_slice(b"zip");
    file.extend((plain.len() as u32).to_le_bytes());
    let mut deflater = Compress::new(Compression::default(), false);
    for block in plain[16..].chunks(block_bytes) {
        let mut packed = Vec::with_capacity(2 * block.len() + 64);
        packed.extend(b"CK");
        deflater.compress_vec(block, &mut packed, FlushCompress::Sync).unwrap();
        packed.extend(EMPTY_LAST_BLOCK);
        file.extend([block.len(), packed.len()].into_iter().flat_map(|size| (size as u16).to_le_bytes()));
        file.extend(packed);
    }
    file
}
