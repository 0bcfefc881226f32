//! What outlives a parse.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SummaryId(pub(crate) u32);

/// All that [`parse_lazy`](crate::parse_lazy) needs beside the source. Small, owned, `Send + Sync`.
#[derive(Clone, Debug)]
pub struct LazyFunction {}

/// The surroundings of a direct `eval`. Small, owned, `Send + Sync`.
#[derive(Clone, Debug)]
pub struct EvalContext {}
