//! What a switch waits for: comparisons of parameters with numbers, joined by `and` and `or`.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use super::parameter::Segment;
use super::validate::MAX_MAGNITUDE;
use super::{Error, Setup};

const MOST_WORDS: usize = 256;
const SIGNS: [char; 8] = ['<', '>', '=', '!', '&', '|', '(', ')'];
/// Each operator, with whether it holds for a parameter that is below, at and above the number.
const OPERATORS: [(&str, [bool; 3]); 7] = [
    ("<", [true, false, false]),
    ("<=", [true, true, false]),
    (">", [false, false, true]),
    (">=", [false, true, true]),
    ("==", [false, true, false]),
    ("=", [false, true, false]),
    ("!=", [true, false, true]),
];

/// Parsed from text such as `speed > 0.5 and (crouch == 0 or slide > 0)`, in which `and` binds tighter than `or`.
///
/// The default, which is also that of an empty text, always holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Condition(Option<Test>);

#[derive(Clone, Debug, PartialEq)]
enum Test {
    Compare(Comparison),
    All(Vec<Test>),
    Any(Vec<Test>),
}

#[derive(Clone, Debug, PartialEq)]
struct Comparison {
    parameter: String,
    /// As in [`OPERATORS`].
    holds: [bool; 3],
    number: f32,
}

/// A comparison changes at exact times, so it is asked about a time or one side of it, and never about one nearby.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TimeSide {
    Before,
    At,
    After,
}

impl Condition {
    pub(crate) fn is_always(&self) -> bool {
        self.0.is_none()
    }

    pub(super) fn holds(&self, setup: &Setup, time_s: f64, side: TimeSide) -> bool {
        self.0.as_ref().is_none_or(|test| test.holds(setup, time_s, side))
    }

    /// The first later time at which it may change; infinite if there is none.
    pub(super) fn next_change_s(&self, setup: &Setup, time_s: f64) -> f64 {
        let mut next_s = f64::INFINITY;
        self.each(&mut |it| {
            let Some(line) = setup.parameter(&it.parameter).map(|it| it.segment_from(time_s)) else { return };
            next_s = next_s.min(line.to_s).min(it.crossing_s(line).filter(|&at_s| at_s > time_s).unwrap_or(line.to_s));
        });
        next_s
    }

    /// How many comparisons it has; at least 1.
    pub(super) fn size(&self) -> usize {
        let mut count = 0;
        self.each(&mut |_| count += 1);
        count.max(1)
    }

    pub(crate) fn parameters(&self) -> Vec<&str> {
        let mut names = Vec::new();
        self.each(&mut |it| names.push(it.parameter.as_str()));
        names
    }

    #[cfg(feature = "app")]
    pub(crate) fn parameters_mut(&mut self) -> Vec<&mut String> {
        let (mut names, mut waiting) = (Vec::new(), Vec::from_iter(&mut self.0));
        while let Some(test) = waiting.pop() {
            match test {
                Test::Compare(it) => names.push(&mut it.parameter),
                Test::All(tests) | Test::Any(tests) => waiting.extend(tests),
            }
        }
        names
    }

    /// Whether a condition could name a parameter that is called so.
    #[cfg(feature = "app")]
    pub(crate) fn can_name(parameter: &str) -> bool {
        format!("{parameter} > 0").parse().is_ok_and(|it: Self| it.parameters() == [parameter])
    }

    fn each<'a>(&'a self, visit: &mut impl FnMut(&'a Comparison)) {
        self.0.iter().for_each(|test| test.each(visit));
    }
}

impl Test {
    fn holds(&self, setup: &Setup, time_s: f64, side: TimeSide) -> bool {
        match self {
            Self::All(tests) => tests.iter().all(|test| test.holds(setup, time_s, side)),
            Self::Any(tests) => tests.iter().any(|test| test.holds(setup, time_s, side)),
            Self::Compare(it) => setup.parameter(&it.parameter).is_some_and(|parameter| {
                let line = if side == TimeSide::Before {
                    parameter.segment_until(time_s)
                } else {
                    parameter.segment_from(time_s)
                };
                it.holds[(it.order(line, time_s, side) as i8 + 1) as usize]
            }),
        }
    }

    fn each<'a>(&'a self, visit: &mut impl FnMut(&'a Comparison)) {
        match self {
            Self::Compare(it) => visit(it),
            Self::All(tests) | Self::Any(tests) => tests.iter().for_each(|test| test.each(visit)),
        }
    }
}

impl Comparison {
    /// When the line, drawn on without end, meets the number.
    fn crossing_s(&self, line: Segment) -> Option<f64> {
        let share = (f64::from(self.number) - f64::from(line.from)) / (f64::from(line.to) - f64::from(line.from));
        let at_s = if share == 1.0 { line.to_s } else { line.from_s + share * (line.to_s - line.from_s) };
        (!line.is_level()).then_some(at_s)
    }

    /// How the parameter stands to the number.
    fn order(&self, line: Segment, time_s: f64, side: TimeSide) -> Ordering {
        let order = |a: f64, b: f64| a.partial_cmp(&b).unwrap_or(Ordering::Equal);
        let Some(crossing_s) = self.crossing_s(line) else { return order(line.from.into(), self.number.into()) };
        let if_rising = order(time_s, crossing_s).then((side as u8).cmp(&(TimeSide::At as u8)));
        if line.to > line.from { if_rising } else { if_rising.reverse() }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.as_ref().map_or(String::new(), |test| test.text(false)))
    }
}

impl Test {
    fn text(&self, is_within_and: bool) -> String {
        let joined = |tests: &[Self], word: &str| {
            tests.iter().map(|test| test.text(word == " and ")).collect::<Vec<String>>().join(word)
        };
        match self {
            Self::All(tests) => joined(tests, " and "),
            Self::Any(tests) if is_within_and => format!("({})", joined(tests, " or ")),
            Self::Any(tests) => joined(tests, " or "),
            Self::Compare(Comparison { parameter, holds, number }) => {
                let operator = OPERATORS.iter().find(|it| it.1 == *holds).map_or("", |it| it.0);
                format!("{parameter} {operator} {number}")
            }
        }
    }
}

impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let words = words(text);
        if words.len() > MOST_WORDS {
            return Err(Error::new(format!("the condition has more words than the limit of {MOST_WORDS}")));
        }
        let mut parser = Parser(&words);
        let test = (!words.is_empty()).then(|| parser.any()).transpose()?;
        if parser.0.is_empty() { Ok(Self(test)) } else { Err(parser.expected("\"and\" or \"or\"")) }
    }
}

/// Each bracket, each run of other signs, and each run of anything else between spaces.
fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for mut rest in text.split_whitespace() {
        while let Some(first) = rest.chars().next() {
            let ends = |c: char| "()".contains(c) || SIGNS.contains(&c) != SIGNS.contains(&first);
            let (word, after) = rest.split_at(rest.find(ends).unwrap_or(rest.len()).max(first.len_utf8()));
            words.push(word);
            rest = after;
        }
    }
    words
}

/// The words that are left.
struct Parser<'a>(&'a [&'a str]);

impl Parser<'_> {
    const AND: &'static [&'static str] = &["and", "&&"];
    const OR: &'static [&'static str] = &["or", "||"];

    fn is_at(&self, spellings: &[&str]) -> bool {
        self.0.first().is_some_and(|word| spellings.iter().any(|it| word.eq_ignore_ascii_case(it)))
    }

    fn take(&mut self, spellings: &[&str]) -> bool {
        self.is_at(spellings) && self.0.split_off_first().is_some()
    }

    fn expected(&self, what: &str) -> Error {
        let place = self.0.first().map_or("at its end".to_owned(), |word| format!("where it has \"{word}\""));
        Error::new(format!("the condition needs {what} {place}"))
    }

    /// Brackets that change nothing are dropped, so that a condition equals its own text parsed again.
    fn any(&mut self) -> Result<Test, Error> {
        let mut tests = Vec::new();
        while tests.is_empty() || self.take(Self::OR) {
            match self.all()? {
                Test::Any(inner) => tests.extend(inner),
                other => tests.push(other),
            }
        }
        Ok(if tests.len() == 1 { tests.remove(0) } else { Test::Any(tests) })
    }

    fn all(&mut self) -> Result<Test, Error> {
        let mut tests = Vec::new();
        while tests.is_empty() || self.take(Self::AND) {
            match self.single()? {
                Test::All(inner) => tests.extend(inner),
                other => tests.push(other),
            }
        }
        Ok(if tests.len() == 1 { tests.remove(0) } else { Test::All(tests) })
    }

    fn single(&mut self) -> Result<Test, Error> {
        if self.take(&["("]) {
            let inner = self.any()?;
            return if self.take(&[")"]) { Ok(inner) } else { Err(self.expected("\")\"")) };
        }
        let left = self.operand().ok_or_else(|| self.expected("a parameter"))?;
        let operator = OPERATORS.iter().find(|it| self.take(&[it.0]));
        let (_, mut holds) = *operator.ok_or_else(|| self.expected("one of <, <=, >, >=, == and !="))?;
        let right = self.operand().ok_or_else(|| self.expected("a number"))?;
        let number_in = |text: &str| text.parse().ok().filter(|it: &f32| f64::from(it.abs()) <= MAX_MAGNITUDE);
        let (parameter, number) = match (number_in(&left), number_in(&right)) {
            (None, Some(number)) => (left, number),
            (Some(number), None) => {
                holds.reverse();
                (right, number)
            }
            _ => {
                let cause = format!("\"{left}\" and \"{right}\" are not a parameter and a number, such as 0.5");
                return Err(Error::new(cause));
            }
        };
        Ok(Test::Compare(Comparison { parameter, holds, number }))
    }

    /// A name may be several words.
    fn operand(&mut self) -> Option<String> {
        let mut words: Vec<&str> = Vec::new();
        while !self.is_at(Self::AND) && !self.is_at(Self::OR) && self.0.first().is_some_and(|it| !it.contains(SIGNS)) {
            words.extend(self.0.split_off_first());
        }
        (!words.is_empty()).then(|| words.join(" "))
    }
}
