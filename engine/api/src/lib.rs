//! A fast, embeddable JavaScript engine with limits that no script can break.
