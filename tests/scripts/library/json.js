// Objects that start like the one before them, and then do not go on so.
const again = (text) => JSON.stringify(JSON.parse(text));
console.log(again('[{"a":1,"b":2},{"a":3},{"a":4,"b":5,"c":6},{"a":7,"c":8},{},{"a":9,"a":10},{"a":1,"0":2},{"\\u0061":3}]'));
// expect: [{"a":1,"b":2},{"a":3},{"a":4,"b":5,"c":6},{"a":7,"c":8},{},{"a":10},{"0":2,"a":1},{"a":3}]
console.log(again('[{"a\\"b":1},{"a\\"b":2},{"__proto__":3},{"__proto__":{"a":{"a":{"b":1}}}}]'));
// expect: [{"a\"b":1},{"a\"b":2},{"__proto__":3},{"__proto__":{"a":{"a":{"b":1}}}}]
const wide = Object.fromEntries(Array.from({ length: 300 }, (_, i) => ["k" + i, { i }]));
console.log(again(JSON.stringify([wide, wide])) === JSON.stringify([wide, wide]));
// expect: true

const numbers = "0,-0,0.1,-12.375,2147483648,999999999999999,9007199254740993,0.1234567890123456789,1e400,5E-324";
console.log(numbers.split(",").every((text) => Object.is(JSON.parse(text), Number(text))));
// expect: true
console.log(JSON.stringify('"\\\b\u001fé\ud800x\u{1f600}\udc00'), JSON.parse('"\u{1f600}\\ud83d\\ude00"').length);
// expect: "\"\\\b\u001fé\ud800x😀\udc00" 4

// A getter changes what is yet to be written.
const changing = { get a() { delete this.b; this.c = "new"; return 1; }, b: 2, c: 3 };
console.log(JSON.stringify(changing));
// expect: {"a":1,"c":"new"}
class Point { x = 1; }
const late = { get adds() { Point.prototype.toJSON = () => "point"; } };
console.log(JSON.stringify([new Point(), late, new Point()]));
// expect: [{"x":1},{},"point"]

console.log(JSON.stringify({ a: [], b: { skipped() {} }, c: [1, [undefined]] }, null, "..").replaceAll("\n", "/"));
// expect: {/.."a": [],/.."b": {},/.."c": [/....1,/....[/......null/....]/..]/}
console.log(JSON.stringify(JSON.parse('{"big":12345678901234567890}', (key, value, { source }) => (source ? JSON.rawJSON(source) : value))));
// expect: {"big":12345678901234567890}
console.log(JSON.parse("[0.125,-12.5,1e3,2E-2,3e+1]").join()); // expect: 0.125,-12.5,1000,0.02,30
