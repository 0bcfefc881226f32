//! The syntax tree as text for people. It is laid out from the derived `Debug` form, so no node can be left out.

use crate::{Name, Parsed};
use std::fmt::Write;

const WIDTH: usize = 100;

/// A word, and what its brackets hold if it has any.
struct Node {
    head: String,
    close: &'static str,
    children: Vec<Node>,
    /// The columns that it takes on one line.
    width: usize,
}

impl Parsed<'_> {
    /// The whole tree, or the subtrees of the functions and classes at some offsets. `place` describes an offset in the source.
    pub fn tree_text(&self, starts: Option<&[u32]>, place: &dyn Fn(u32) -> String) -> String {
        let debug = format!("{:?}", self.function);
        let (root, mut text) = (self.read(&mut debug.as_str(), place), String::new());
        let mut pending = vec![&root];
        let spans: Vec<_> = starts.into_iter().flatten().map(|&start| format!("span: {}", place(start))).collect();
        let is_wanted = |node: &Node| node.children.first().is_some_and(|span| spans.contains(&span.head));
        while let Some(node) = pending.pop() {
            let is_function = node.head.ends_with("Function { ") && !std::ptr::eq(node, &root);
            if starts.is_none()
                || is_function && node.children.first().is_some_and(is_wanted)
                || node.head.ends_with("Class { ") && is_wanted(node)
            {
                node.write(&mut text, Some(0));
                text.push('\n');
            } else {
                pending.extend(node.children.iter().rev());
            }
        }
        text
    }

    fn read(&self, rest: &mut &str, place: &dyn Fn(u32) -> String) -> Node {
        let (mut quoted, mut escaped) = (false, false);
        let end = rest.find(|character| {
            quoted ^= character == '"' && !escaped;
            escaped = character == '\\' && !escaped;
            !quoted && "([{,}])".contains(character)
        });
        let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
        let brackets = [("(", "(", ")"), ("[", "[", "]"), ("{", " { ", " }")];
        let Some((_, open, close)) = brackets.into_iter().find(|(start, ..)| after.starts_with(start)) else {
            *rest = after;
            return Node::leaf(word.trim().into());
        };
        let mut children = vec![];
        *rest = &after[1..];
        while !rest.starts_with([')', ']', '}']) {
            children.push(self.read(rest, place));
            *rest = rest.trim_start_matches([',', ' ']);
        }
        *rest = &rest[1..];
        // What is absent, off or empty says nothing.
        children.retain(|child| ![": None", ": false", ": []", ": Cell"].iter().any(|dull| child.head.ends_with(dull)));
        let (label, name) = word.trim_start().split_at(word.trim_start().find(": ").map_or(0, |colon| colon + 2));
        let number = || children.first()?.head.rsplit(' ').next()?.parse::<u32>().ok();
        match (name.trim(), number()) {
            ("Name", Some(name)) => Node::leaf(format!("{label}{}", self.names.text(Name(name)))),
            ("Span", Some(start)) => Node::leaf(format!("{label}{}", place(start))),
            (name, _) if children.is_empty() => {
                Node::leaf(format!("{label}{name}{}", if open == "[" { "[]" } else { "" }))
            }
            ("Some", _) => {
                let inner = children.remove(0);
                Node { head: format!("{label}{}", inner.head), width: inner.width + label.len(), ..inner }
            }
            (name, _) => {
                let head = format!("{label}{name}{open}");
                let width = head.len() + children.iter().map(|child| child.width + 2).sum::<usize>();
                Node { head, close, children, width }
            }
        }
    }
}

impl Node {
    fn leaf(head: String) -> Node {
        Node { width: head.len(), head, close: "", children: vec![] }
    }

    /// Without an indentation, the node goes on one line.
    fn write(&self, text: &mut String, indentation: Option<usize>) {
        let broken = indentation.filter(|indentation| indentation + self.width > WIDTH && self.children.len() > 1);
        text.push_str(if broken.is_some() { self.head.trim_end() } else { &self.head });
        for (index, child) in self.children.iter().enumerate() {
            let _ = match broken {
                Some(indentation) => write!(text, "\n{:1$}", "", indentation + 2),
                None => text.write_str(if index > 0 { ", " } else { "" }),
            };
            child.write(text, broken.map(|it| it + 2).or(indentation.filter(|_| self.children.len() == 1)));
        }
        let _ = match broken {
            Some(indentation) => write!(text, "\n{:indentation$}{}", "", self.close.trim_start()),
            None => text.write_str(self.close),
        };
    }
}
