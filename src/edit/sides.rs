//! Left and right in the names of markers and morphs.

const PAIRS: [[&str; 2]; 5] = [["left", "right"], ["Left", "Right"], ["LEFT", "RIGHT"], ["l", "r"], ["L", "R"]];

/// With each word for a side changed to the other: `eyeBlinkLeft`, `smile_L` or `left foot`.
pub(super) fn other_side(name: &str) -> String {
    let (mut swapped, mut word) = (String::new(), String::new());
    let mut characters = name.chars().peekable();
    while let Some(own) = characters.next() {
        word.push(own);
        let goes_on = |next: &char| next.is_alphabetic() && !(own.is_lowercase() && next.is_uppercase());
        if !own.is_alphabetic() || !characters.peek().is_some_and(goes_on) {
            let other = PAIRS.iter().find_map(|pair| Some(pair[1 - pair.iter().position(|side| *side == word)?]));
            swapped += other.unwrap_or(&word);
            word.clear();
        }
    }
    swapped
}
