//! Why an edit changed nothing.

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Refusal {
    /// What the edit would bring about is so already. That is no fault: the source may have been mended since.
    #[error("{0}")]
    Needless(&'static str),
    #[error("a clip needs a name")]
    Unnamed,
    #[error("there is already a clip \"{name}\"")]
    NameTaken { name: String },
    #[error("an earlier edit makes a clip \"{name}\", and the name stays that clip's until the edit is deleted")]
    NameHeld { name: String },
    #[error("frames {first} to {last} are not a range within \"{clip}\", 0 to {end}")]
    OutOfRange { clip: String, first: f64, last: f64, end: f64 },
    #[error("it never comes back to an earlier pose at the same speed, so it has no cycle")]
    NoCycle,
    #[error("its ends are too far apart to be one pose")]
    EndsApart,
    #[error("the skeleton has no joints in left and right pairs")]
    NoPairs,
    #[error("the skeleton's left and right are not alike in its bind pose, and it is no humanoid")]
    Lopsided,
    #[error("the skeleton has no joint that carries it")]
    NoRoot,
    #[error("the skeleton has no root on the ground above the joint that travels")]
    NoGroundRoot,
    #[error("no pair of legs was found")]
    NoLegs,
    #[error("no feet were found")]
    NoFeet,
    #[error("no foot rests on the ground")]
    NoContacts,
    #[error("no foot lifts and lands again")]
    NoSteps,
    #[error("the joint stays turned after its jump, so there is no telling which side of it is right")]
    OneWayPop,
    #[error("no one change of unit makes its keys fit the skeleton")]
    NoUnit,
    #[error("some of the vertices are far from any that has weights")]
    NoNeighbours,
    #[error("its numbers would grow too large")]
    Overflows,
}

impl Refusal {
    pub fn is_needless(&self) -> bool {
        matches!(self, Self::Needless(_))
    }
}
