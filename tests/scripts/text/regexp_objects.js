const match = /(?<word>\w+)(!)?/d.exec("  hi");
console.log(JSON.stringify([match, { ...match }, match.indices.groups]));
// expect: [["hi","hi",null],{"0":"hi","1":"hi","index":2,"input":"  hi","groups":{"word":"hi"},"indices":[[2,4],[2,4],null]},{"word":[2,4]}]
const sticky = /a/y;
console.log(sticky.test("aab"), sticky.test("aab"), sticky.lastIndex, sticky.test("aab"), sticky.lastIndex);
// expect: true true 2 false 0
console.log(JSON.stringify([..."a1b22".matchAll(/\d*/g)].map((found) => found.index + found[0])));
// expect: ["0","11","2","322","5"]
console.log(String(new RegExp("/[/]\n\\\n", "ig")), String(new RegExp("")), RegExp.escape("a.b c\n"));
// expect: /\/[/]\n\n/gi /(?:)/ \x61\.b\x20c\n
/(b)(x)?(c)/.test("abcd");
/nothing/.test("abcd");
console.log(JSON.stringify([RegExp.$1, RegExp.$2, RegExp.$4, RegExp["$+"], RegExp["$`"], RegExp["$'"], RegExp.input]));
// expect: ["b","","","c","a","d","abcd"]
const literal = () => /a/g;
console.log(literal().test("a"), literal().lastIndex, literal() === literal());
// expect: true 0 false
const failure = (action) => {
  try {
    action();
  } catch (error) {
    return String(error);
  }
};
console.log(failure(() => new RegExp("a(")));
// expect: SyntaxError: Invalid regular expression: /a(/: Unterminated group
console.log(failure(() => new RegExp("a", "gg")));
// expect: SyntaxError: Invalid flags supplied to RegExp constructor 'gg'
console.log(failure(() => Object.freeze(/a/g).test("a")).startsWith("TypeError"));
// expect: true

// A pattern that has been hot gives the same groups, on either width.
let total = 0;
for (let round = 0; round < 3000; round++) total += /(\d+)\.(\d*)/.exec((round % 2 ? "я " : "a ") + round + ".5")[1].length;
console.log(total);
// expect: 10890

// Fast paths notice a changed prototype.
RegExp.prototype.exec = () => null;
console.log(/a/.test("a"), "a".replace(/a/, "b"), "a".search(/a/));
// expect: false a -1
