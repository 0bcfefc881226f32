//! The parser of the Windlass JavaScript engine.
