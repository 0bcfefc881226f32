use crate::builder;

#[track_caller]
fn check(zone: &str, cases: &[(&str, &str)]) {
    let mut rt = builder().time_zone(zone).unwrap().build();
    for (source, expected) in cases {
        assert_eq!(rt.eval::<String>(&format!("String({source})")).unwrap(), *expected, "{source}");
    }
}

#[test]
fn a_skipped_or_repeated_hour_takes_the_earlier_offset() {
    check(
        "America/New_York",
        &[
            ("new Date(2021, 2, 14, 1, 59)", "Sun Mar 14 2021 01:59:00 GMT-0500 (EST)"),
            ("new Date(2021, 2, 14, 2, 30)", "Sun Mar 14 2021 03:30:00 GMT-0400 (EDT)"),
            ("new Date(2021, 10, 7, 1, 30).toISOString()", "2021-11-07T05:30:00.000Z"),
            ("new Date('2021-11-07T02:00').toISOString()", "2021-11-07T07:00:00.000Z"),
            ("new Date('2021-11-07T06:30Z').toLocaleString()", "11/7/2021, 1:30:00 AM"),
        ],
    );
    check("Australia/Lord_Howe", &[("new Date(2021, 9, 3, 2, 15).toTimeString()", "02:45:00 GMT+1100 (GMT+11)")]);
    check("Pacific/Apia", &[("new Date(2011, 11, 30, 12).toDateString()", "Sat Dec 31 2011")]);
}

#[test]
fn the_rules_reach_to_both_ends_of_time() {
    check(
        "Europe/Berlin",
        &[
            ("new Date(200000, 0, 15).getTimezoneOffset()", "-60"),
            ("new Date(200000, 6, 15).getTimezoneOffset()", "-120"),
            ("new Date(8.64e15)", "Sat Sep 13 275760 02:00:00 GMT+0200 (CEST)"),
            ("new Date(275760, 8, 13, 2, 0, 0, 1)", "Invalid Date"),
            ("new Date(-8.64e15)", "Tue Apr 20 -271821 00:53:28 GMT+0053 (LMT)"),
        ],
    );
    check("UTC", &[("new Date(0)", "Thu Jan 01 1970 00:00:00 GMT+0000 (Coordinated Universal Time)")]);
}
