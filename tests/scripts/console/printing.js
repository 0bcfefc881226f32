// The expected text is what Node 26 prints.
class Point { constructor() { this.x = 1; this.y = -0 } get z() { return 1 } }
class Sub extends Point {}
const ring = { name: "ring" }; ring.self = ring;
console.log([1, "two", null, undefined, 3n, Symbol("s"), [, 1, , ,], {}, []]);
// expect: [
// expect:   1,
// expect:   'two',
// expect:   null,
// expect:   undefined,
// expect:   3n,
// expect:   Symbol(s),
// expect:   [ <1 empty item>, 1, <2 empty items> ],
// expect:   {},
// expect:   []
// expect: ]
console.log(new Point(), Point, Sub, function f() {}, async () => {}, Object.create(null));
// expect: Point { x: 1, y: -0 } [class Point] [class Sub extends Point] [Function: f] [AsyncFunction (anonymous)] [Object: null prototype] {}
console.log(ring, { a: { b: { c: { d: 1 } } } });
// expect: <ref *1> { name: 'ring', self: [Circular *1] } { a: { b: { c: [Object] } } }
console.log({ "a-b": "it's", get g() { throw 1 }, set s(v) {}, [Symbol("k")]: 1, 2: "\n" });
// expect: { '2': '\n', 'a-b': "it's", g: [Getter], s: [Setter], Symbol(k): 1 }
console.log(Array.from({ length: 120 }, (_, i) => i * i));
// expect: [
// expect:      0,    1,    4,    9,   16,   25,   36,   49,   64,   81,
// expect:    100,  121,  144,  169,  196,  225,  256,  289,  324,  361,
// expect:    400,  441,  484,  529,  576,  625,  676,  729,  784,  841,
// expect:    900,  961, 1024, 1089, 1156, 1225, 1296, 1369, 1444, 1521,
// expect:   1600, 1681, 1764, 1849, 1936, 2025, 2116, 2209, 2304, 2401,
// expect:   2500, 2601, 2704, 2809, 2916, 3025, 3136, 3249, 3364, 3481,
// expect:   3600, 3721, 3844, 3969, 4096, 4225, 4356, 4489, 4624, 4761,
// expect:   4900, 5041, 5184, 5329, 5476, 5625, 5776, 5929, 6084, 6241,
// expect:   6400, 6561, 6724, 6889, 7056, 7225, 7396, 7569, 7744, 7921,
// expect:   8100, 8281, 8464, 8649, 8836, 9025, 9216, 9409, 9604, 9801,
// expect:   ... 20 more items
// expect: ]
console.log("abcdefghijklmnopqrstuvwxyz".split(""));
// expect: [
// expect:   'a', 'b', 'c', 'd', 'e', 'f',
// expect:   'g', 'h', 'i', 'j', 'k', 'l',
// expect:   'm', 'n', 'o', 'p', 'q', 'r',
// expect:   's', 't', 'u', 'v', 'w', 'x',
// expect:   'y', 'z'
// expect: ]
console.log(new Uint8Array(3), new ArrayBuffer(2), new Date(0), /a+/gi, new Number(1), new String("s"));
// expect: Uint8Array(3) [ 0, 0, 0 ] ArrayBuffer { [Uint8Contents]: <00 00>, [byteLength]: 2 } 1970-01-01T00:00:00.000Z /a+/gi [Number: 1] [String: 's']
console.log(new Map([["a", { b: 1 }]]), new Set([1, "x"]), new Map(), new WeakSet());
// expect: Map(1) { 'a' => { b: 1 } } Set(2) { 1, 'x' } Map(0) {} WeakSet { <items unknown> }
console.log(Promise.resolve(4), new Promise(() => {}), (function* () {})(), (function () { return arguments })(1, 2));
// expect: Promise { 4 } Promise { <pending> } Object [Generator] {} [Arguments] { '0': 1, '1': 2 }
console.log({ first: "a".repeat(30), second: "b".repeat(30), third: ["c".repeat(30)] });
// expect: {
// expect:   first: 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa',
// expect:   second: 'bbbbbbbbbbbbbbbbbbbbbbbbbbbbbb',
// expect:   third: [ 'cccccccccccccccccccccccccccccc' ]
// expect: }
console.log(Object.assign([1, 2], { extra: true }), Object.assign(() => {}, { p: 1 }), Math);
// expect: [ 1, 2, extra: true ] [Function (anonymous)] { p: 1 } Object [Math] {}
console.log("%s is %d years, %i%% %f %j %O%c!", "Ada", "36", 4.9, "1.5x", { a: 1 }, [1], "color: red", "rest");
// expect: Ada is 36 years, 4% 1.5 {"a":1} [ 1 ]! rest
console.log("%s and %s", "one");
// expect: one and %s
console.group("outer"); console.log("a\nb"); console.groupEnd();
// expect: outer
// expect:   a
// expect:   b
console.count(); console.count(); console.count("x");
// expect: default: 1
// expect: default: 2
// expect: x: 1
console.table([{ a: 1, b: "y" }, { a: 22, c: [1] }, 5]);
// expect: ┌─────────┬────┬─────┬───────┬────────┐
// expect: │ (index) │ a  │ b   │ c     │ Values │
// expect: ├─────────┼────┼─────┼───────┼────────┤
// expect: │ 0       │ 1  │ 'y' │       │        │
// expect: │ 1       │ 22 │     │ [ 1 ] │        │
// expect: │ 2       │    │     │       │ 5      │
// expect: └─────────┴────┴─────┴───────┴────────┘
console.table(new Map([["k", 1]]));
// expect: ┌───────────────────┬─────┬────────┐
// expect: │ (iteration index) │ Key │ Values │
// expect: ├───────────────────┼─────┼────────┤
// expect: │ 0                 │ 'k' │ 1      │
// expect: └───────────────────┴─────┴────────┘
console.log({ text: "a long line of text that goes on and on for a while\nand then a second one, which is long too" });
// expect: {
// expect:   text: 'a long line of text that goes on and on for a while\n' +
// expect:     'and then a second one, which is long too'
// expect: }

Error.stackTraceLimit = 0;
console.log(new (class ValidationError extends Error {})("m"), new (class A extends Error {})("m"));
// expect: [ValidationError: m] [A [Error]: m]
const keys = new Map([[1, 2], [3, 4]]).keys();
keys.next();
console.log(keys, keys.next().value, new Set([1]).entries(), new Proxy([1], {}));
// expect: [Map Iterator] {} 3 [Set Entries] { [ 1, 1 ] } Proxy([ 1 ])
console.log(new Set([1, 2]).values(), new (class A extends Date {})(0), Object.setPrototypeOf([1], null));
// expect: [Set Iterator] { 1, 2 } A 1970-01-01T00:00:00.000Z [Array(1): null prototype] [ 1 ]
