//! No source can overflow the stack, hold memory unseen or escape the poll.

use windlass_syntax::{Arena, ErrorKind, EvalContext, Goal, Keep, LazyFunction, Limits, parse};

/// Parses on a thread of 2 MiB, of which the parser may use three quarters.
fn parse_on_small_stack(source: String, keep: Keep) -> Result<(), ErrorKind> {
    let run = move || {
        let stack_limit = (&raw const keep).addr() - 1536 * 1024;
        let limits = Limits { stack_limit, poll: &mut |_| true };
        parse(&Arena::new(), source.as_bytes(), Goal::Script, keep, limits).map(drop).map_err(|error| error.kind)
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap()
}

#[test]
fn endless_nesting_is_refused() {
    for opener in [
        "[",
        "(",
        "{",
        "(a=",
        "a=>",
        "a=",
        "a?b:",
        "!",
        "++",
        "new ",
        "a**",
        "`${",
        "f(",
        "a[",
        "({a:",
        "[...",
        "if(a)",
        "for(;;)",
        "function f(){",
        "function f(a=",
        "(class extends ",
        "(class{a=",
        "class A{static{",
        "async(",
    ] {
        assert_eq!(parse_on_small_stack(opener.repeat(50_000), Keep::Invoked), Err(ErrorKind::TooDeep), "{opener}");
    }
    for (prefix, opener) in [("let ", "["), ("let ", "{a:"), ("(", "class extends ")] {
        assert_eq!(
            parse_on_small_stack(prefix.to_owned() + &opener.repeat(50_000), Keep::Invoked),
            Err(ErrorKind::TooDeep)
        );
    }
}

#[test]
fn ordinary_nesting_fits() {
    let nested = "(function(){return [".repeat(150) + "7" + &"][0]})()".repeat(150);
    assert_eq!(parse_on_small_stack(nested.clone(), Keep::Invoked), Ok(()));
    assert_eq!(parse_on_small_stack(format!("function f() {{ {nested} }}"), Keep::Invoked), Ok(()));
}

#[test]
fn chains_take_no_stack() {
    for (first, link) in [("a", "+a"), ("a", "&&a"), ("a", ",a"), ("a", ".b"), ("a", "?.()"), ("if(a);", "else if(a);")]
    {
        assert_eq!(parse_on_small_stack(first.to_owned() + &link.repeat(50_000), Keep::All), Ok(()), "{link}");
    }
}

fn peak_bytes(source: &str, keep: Keep) -> usize {
    let mut peak = 0;
    let poll = &mut |bytes: usize| {
        peak = peak.max(bytes);
        true
    };
    parse(&Arena::new(), source.as_bytes(), Goal::Script, keep, Limits { stack_limit: 0, poll }).unwrap();
    peak
}

#[test]
fn dropped_functions_leave_little_behind() {
    let source = format!("function f(a) {{ {} }}", "a = a + g(a);".repeat(100)).repeat(200);
    assert!(peak_bytes(&source, Keep::Invoked) < source.len());
    assert!(peak_bytes(&source, Keep::All) > 10 * source.len());
}

#[test]
fn the_poll_can_abort_at_any_token() {
    let tokens: Vec<_> =
        "f = ( a , b ) => { a \n return [ /a/ , `${ b }` ] } \n class A { #a = 1 }".split(' ').collect();
    for gap in 1..tokens.len() {
        let source = tokens[..gap].join(" ") + &" ".repeat(20_000) + &tokens[gap..].join(" ");
        let limits = Limits { stack_limit: 0, poll: &mut |_| false };
        let error = parse(&Arena::new(), source.as_bytes(), Goal::Script, Keep::Invoked, limits).unwrap_err();
        assert_eq!(error.kind, ErrorKind::Aborted);
    }
}

#[test]
fn the_poll_can_abort_the_resolution_of_names() {
    // The source is too short for the parser itself to poll.
    let (source, limits) = ("a;".repeat(4000), Limits { stack_limit: 0, poll: &mut |_| false });
    let error = parse(&Arena::new(), source.as_bytes(), Goal::Script, Keep::Invoked, limits).unwrap_err();
    assert_eq!(error.kind, ErrorKind::Aborted);
}

const _: () = {
    const fn is_shareable<T: Send + Sync + 'static>() {}
    is_shareable::<LazyFunction>();
    is_shareable::<EvalContext>();
};
