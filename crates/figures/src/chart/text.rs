//! Labels. No font is read, so widths are those of the widest common sans-serif.

use svg::node::Blob;
use svg::node::element::{TSpan, Text};

use super::{Point, rounded};

pub const SIZE: f64 = 8.0;
pub const LEADING: f64 = 11.0;

/// Fonts cover these characters unevenly, so each is set as a small, shifted copy of the plain one.
const RAISED: [&str; 2] = ["⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵖʳᵅᐟ", "0123456789−prα/"];
const LOWERED: [&str; 2] = ["₀₁₂₃₄₅₆₇₈₉ₘₚᵥ", "0123456789mpν"];

/// The plain character, and how far down it is set.
fn set(character: char) -> (char, f64) {
    let find =
        |[shifted, plain]: [&str; 2]| shifted.chars().zip(plain.chars()).find(|pair| pair.0 == character);
    match (find(RAISED), find(LOWERED)) {
        (Some((_, plain)), _) => (plain, -3.0),
        (_, Some((_, plain))) => (plain, 2.0),
        _ => (character, 0.0),
    }
}

/// The text without the characters that XML forbids.
pub fn printable(text: &str) -> String {
    text.replace(
        |character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}'),
        " ",
    )
}

/// One line of text, with its baseline at `y`.
pub fn label(text: &str, [x, y]: Point, anchor: &str) -> Text {
    let characters: Vec<(char, f64)> = printable(text).chars().map(set).collect();
    // The runs are joined here, since as children each would get a line, which shows as a space.
    let (mut markup, mut level) = (String::new(), 0.0);
    for run in characters.chunk_by(|a, b| a.1 == b.1) {
        let (text, shift): (String, f64) = (run.iter().map(|pair| pair.0).collect(), run[0].1);
        markup += &if shift == level {
            svg::node::Text::new(text).to_string()
        } else {
            let size = if shift == 0.0 { SIZE } else { 0.75 * SIZE };
            // Only some renderers keep a space at the start of a span, so it becomes a step.
            let step = if text.starts_with(' ') { 0.3 * SIZE } else { 0.0 };
            TSpan::new(text.trim_start())
                .set("dx", step)
                .set("dy", shift - level)
                .set("font-size", size)
                .to_string()
        };
        level = shift;
    }
    let mut label = Text::new("").set("x", rounded(x)).set("y", rounded(y)).set("text-anchor", anchor);
    *label.get_children_mut() = vec![Blob::new(markup).into()];
    label
}

pub fn width_of(text: &str) -> f64 {
    let ems = |character: char| match character {
        'i' | 'j' | 'l' | ' ' | '.' | ',' | ':' | ';' | '\'' | '|' | '/' => 0.32,
        'f' | 'r' | 't' | '(' | ')' | '[' | ']' | '-' => 0.4,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '\u{2e80}'.. => 1.0,
        '+' | '−' | '=' | '<' | '>' | '^' | '≤' | '×' | '&' => 0.84,
        'A'..='Z' => 0.72,
        _ if set(character).1 != 0.0 => 0.5,
        _ => 0.63,
    };
    SIZE * text.chars().map(ems).sum::<f64>()
}

/// The text, cut short with an ellipsis if it is wider than `width`.
pub fn shortened(text: &str, width: f64) -> String {
    if width_of(text) <= width {
        return text.into();
    }
    let mut used = SIZE;
    let fits = |character: &char| {
        used += width_of(character.encode_utf8(&mut [0; 4]));
        used <= width
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

pub fn wrapped(text: &str, width: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if width_of(line) + width_of(" ") + width_of(word) <= width => {
                *line += &format!(" {word}")
            }
            _ => lines.push(shortened(word, width)),
        }
    }
    lines
}

pub fn power_of_ten(exponent: i32) -> String {
    let raised = |plain| RAISED[0].chars().zip("0123456789-".chars()).find(|pair| pair.1 == plain);
    "10".chars().chain(exponent.to_string().chars().filter_map(raised).map(|pair| pair.0)).collect()
}

/// The value to at most `digits` significant digits, with a power of ten where that is shorter.
pub fn number(value: f64, digits: usize) -> String {
    let scientific = format!("{value:.*e}", digits - 1);
    let parsed = |text: &str| text.parse::<f64>().expect("a printed double parses") + 0.0;
    let text =
        match scientific.split_once('e').map(|(mantissa, exponent)| (parsed(mantissa), parsed(exponent))) {
            Some((mantissa, exponent)) if !(-3.0..=digits.max(6) as f64).contains(&exponent) => {
                let factor = if mantissa.abs() == 1.0 {
                    mantissa.to_string().replace('1', "")
                } else {
                    format!("{mantissa}×")
                };
                factor + &power_of_ten(exponent as i32)
            }
            _ => parsed(&scientific).to_string(),
        };
    text.replace('-', "−")
}
