console.log("a-b-c".replace("-", "[$`|$&|$'|$$|$1|$<x>]"));
// expect: a[a|-|b-c|$|$1|$<x>]b-c
console.log("abc".replaceAll("", "-"), "a😀".replace(/(?:)/gu, "."), "aaa".replace(/a/gy, "я"));
// expect: -a-b-c- .a.😀. яяя
console.log("2024-05".replace(/(?<year>\d+)-(\d+)(x)?/, "$2/$<year>$3$<no>$4$01$10$00$<year"));
// expect: 05/2024$4202420240$00$<year
console.log("x1y22".replace(/(?<n>\d)(\d)?/g, (...args) => JSON.stringify(args)));
// expect: x["1","1",null,1,"x1y22",{"n":"1"}]y["22","2","2",3,"x1y22",{"n":"2"}]
console.log("a1b2".replace(/\d/g, (digit) => digit.replace(/./, "<$&>")));
// expect: a<1>b<2>
const recompiled = /a/g;
console.log("aab".replace(recompiled, () => (recompiled.compile("b"), "-")));
// expect: --b
class Loud extends RegExp {
  exec(subject) {
    const match = super.exec(subject);
    return match && Object.assign(match, { 1: match[1].toUpperCase() });
  }
}
console.log("one two".replace(new Loud("(\\w)\\w*", "g"), "$1."));
// expect: O. T.
console.log(JSON.stringify(["a1b22".split(/(\d)(x)?/), "abc".split(/(?:)/, 2), "a b".split(/ /y), "".split(/x*/)]));
// expect: [["a","1",null,"b","2",null,"","2",null,""],["a","b"],["a","b"],[]]
