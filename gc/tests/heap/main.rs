//! The heap, driven through its public interface.

mod embedder;
mod mechanisms;
mod model;
