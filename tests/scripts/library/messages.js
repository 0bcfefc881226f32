function failure(run) {
  try {
    run();
  } catch (error) {
    return String(error).replaceAll("\n", "\\n");
  }
}
console.log(failure(() => [].map.call(null)));
// expect: TypeError: Array.prototype.map called on null or undefined
console.log(failure(() => [].reduce(() => {})));
// expect: TypeError: Reduce of empty array with no initial value
console.log(failure(() => new Array(-1)));
// expect: RangeError: Invalid array length
console.log(failure(() => [1].with(1, 0)));
// expect: RangeError: Invalid index : 1
console.log(failure(() => Object.freeze([1]).push(2)));
// expect: TypeError: Cannot add property 1, object is not extensible
console.log(failure(() => Object.create(1)));
// expect: TypeError: Object prototype may only be an Object or null: 1
console.log(failure(() => Object.defineProperty({}, "x", { get: 1 })));
// expect: TypeError: Getter must be a function: 1
console.log(failure(() => Object.defineProperty(Object.freeze({ x: 1 }), "x", { value: 2 })));
// expect: TypeError: Cannot redefine property: x
console.log(failure(() => Object.fromEntries([1])));
// expect: TypeError: Iterator value 1 is not an entry object
console.log(failure(() => Object.setPrototypeOf(Object.preventExtensions({}), null)));
// expect: TypeError: #<Object> is not extensible
console.log(failure(() => Reflect.get(1)));
// expect: TypeError: Reflect.get called on non-object
console.log(failure(() => Reflect.ownKeys(new Proxy({}, { ownKeys: () => ["a", "a"] }))));
// expect: TypeError: 'ownKeys' on proxy: trap returned duplicate entries: 'a'
console.log(failure(() => JSON.parse("")));
// expect: SyntaxError: Unexpected end of JSON input
console.log(failure(() => JSON.parse(undefined)));
// expect: SyntaxError: "undefined" is not valid JSON
console.log(failure(() => JSON.parse("<html>")));
// expect: SyntaxError: Unexpected token '<', "<html>" is not valid JSON
console.log(failure(() => JSON.parse("{a:1}")));
// expect: SyntaxError: Expected property name or '}' in JSON at position 1 (line 1 column 2)
console.log(failure(() => JSON.parse('{\n  "a": 1,\n}')));
// expect: SyntaxError: Expected double-quoted property name in JSON at position 12 (line 3 column 1)
console.log(failure(() => JSON.parse("[1 2]")));
// expect: SyntaxError: Expected ',' or ']' after array element in JSON at position 3 (line 1 column 4)
console.log(failure(() => JSON.parse("[01]")));
// expect: SyntaxError: Unexpected number in JSON at position 2 (line 1 column 3)
console.log(failure(() => JSON.parse('"\\x"')));
// expect: SyntaxError: Bad escaped character in JSON at position 2 (line 1 column 3)
console.log(failure(() => JSON.parse("1 1")));
// expect: SyntaxError: Unexpected non-whitespace character after JSON at position 2 (line 1 column 3)
console.log(failure(() => JSON.parse('["a long list of things", nul, "and then some more"]')));
// expect: SyntaxError: Unexpected token ',', ..."ings", nul, "and the"... is not valid JSON
const loop = { list: [{}] };
loop.list[0].back = loop;
console.log(failure(() => JSON.stringify(loop)));
// expect: TypeError: Converting circular structure to JSON\n    --> starting at object with constructor 'Object'\n    |     property 'list' -> object with constructor 'Array'\n    |     index 0 -> object with constructor 'Object'\n    --- property 'back' closes the circle
console.log(failure(() => JSON.stringify(1n)));
// expect: TypeError: Do not know how to serialize a BigInt
