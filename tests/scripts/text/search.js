// Needles and haystacks of either width, and matches that lie across the searcher's windows.
const show = (...values) => JSON.stringify(values);
const wide = (text) => (text + "я").slice(0, -1);
console.log(show("abcabc".indexOf("c", 3), "abc".indexOf("", 9), "abc".indexOf("я"), "abcabc".lastIndexOf("ab", 2)));
// expect: [5,3,-1,0]
console.log(show("\u0100\u0001\u0101".indexOf("\u0101"), "\u0101\u0100\u0001".lastIndexOf("\u0101")));
// expect: [2,0]
const alphabet = "abcdefghijklmnopqrstuvwxyz";
console.log(show(wide(alphabet).indexOf("xyz"), ("-" + alphabet).indexOf(wide(alphabet)), "".lastIndexOf("")));
// expect: [23,1,0]
const offsets = [];
for (const filler of ["a", "я"]) {
  for (const length of [131070, 131075, 131080, 262140, 262150, 262155]) {
    const text = filler.repeat(length) + "needle" + filler.repeat(length);
    offsets.push(text.indexOf(filler + "needle") - length + 1, text.lastIndexOf("needle") - length);
  }
}
console.log(offsets.every((offset) => offset == 0));
// expect: true
console.log(show("a,b,,c".split(","), "a,b,c".split(",", 2), "".split(""), "".split(","), "ab".split(), "a😀".split("").length));
// expect: [["a","b","","c"],["a","b"],[],[""],["ab"],3]
