// The everyday formats mean what they do in V8. A date with no zone is local, and is shown by its local fields.
const utc = (text) => new Date(text).toJSON();
function local(text) {
  const date = new Date(text);
  return `${date.toDateString()} ${date.getHours()}:${date.getMinutes()}:${date.getSeconds()}.${date.getMilliseconds()}`;
}
console.log(utc("2021"));
// expect: 2021-01-01T00:00:00.000Z
console.log(utc("2021-03"));
// expect: 2021-03-01T00:00:00.000Z
console.log(utc("2021-02-30"));
// expect: 2021-03-02T00:00:00.000Z
console.log(utc("2021-03-17T24:00Z"));
// expect: 2021-03-18T00:00:00.000Z
console.log(utc("2021-03-17t08:05:00.123456789z"));
// expect: 2021-03-17T08:05:00.123Z
console.log(utc("2021-03-17T08:05+0530"));
// expect: 2021-03-17T02:35:00.000Z
console.log(utc("+275760-09-13T00:00:00Z"));
// expect: +275760-09-13T00:00:00.000Z
console.log(utc("-000001-01-01"));
// expect: -000001-01-01T00:00:00.000Z
console.log(utc("2021-03-17 08:05:00 +01:00"));
// expect: 2021-03-17T07:05:00.000Z
console.log(utc("2021-03-17 08:05:00.5Z"));
// expect: 2021-03-17T08:05:00.500Z
console.log(utc("Wed, 17 Mar 2021 08:05:00 GMT"));
// expect: 2021-03-17T08:05:00.000Z
console.log(utc("Wed Mar 17 2021 08:05:00 GMT-0430 (Some (nested) Time)"));
// expect: 2021-03-17T12:35:00.000Z
console.log(utc("Wednesday, 17-Mar-21 08:05:00 UTC"));
// expect: 2021-03-17T08:05:00.000Z
console.log(utc("March 17, 2021 8:05 pm EST"));
// expect: 2021-03-18T01:05:00.000Z
console.log(utc("17 Mar 2021 12:00 AM PDT"));
// expect: 2021-03-17T07:00:00.000Z
console.log(utc("Wed Mar 17 08:05:00 UTC+2 2021"));
// expect: 2021-03-17T06:05:00.000Z
console.log(local("2021-03-17T08:05"));
// expect: Wed Mar 17 2021 8:5:0.0
console.log(local("2021-3-7"));
// expect: Sun Mar 07 2021 0:0:0.0
console.log(local("2021/03/17 08:05:09"));
// expect: Wed Mar 17 2021 8:5:9.0
console.log(local("3/17/2021, 8:05:00 PM"));
// expect: Wed Mar 17 2021 20:5:0.0
console.log(local("3/17/49"));
// expect: Wed Mar 17 2049 0:0:0.0
console.log(local("3/17/50"));
// expect: Fri Mar 17 1950 0:0:0.0
console.log(local("17 September 2021"));
// expect: Fri Sep 17 2021 0:0:0.0
console.log(local("Mar 2021"));
// expect: Mon Mar 01 2021 0:0:0.0
console.log(local("Mar 17"));
// expect: Sat Mar 17 2001 0:0:0.0
console.log(local("on 2021.03.17"));
// expect: Wed Mar 17 2021 0:0:0.0
console.log(["", "1700000000", "17/03/2021", "2021-13-01", "2021-03-17T8:05", "2021-03-17T24:01Z"].map(Date.parse).join());
// expect: NaN,NaN,NaN,NaN,NaN,NaN
console.log(["17 Mar 2021 CET", "17 Mar 2021 13:00 pm", "+275760-09-13T00:00:00.001Z", "-000000-01-01T00:00Z"].map(Date.parse).join());
// expect: NaN,NaN,NaN,NaN
