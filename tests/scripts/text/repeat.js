console.log("ab".repeat(3), "5".padStart(4, "xy"), "5".padEnd(3, "я"), "5".padEnd(9, ""), "".repeat(2 ** 40).length);
// expect: ababab xyx5 5яя 5 0
const long = "!".padStart(1000001, "abc");
console.log(long.length, long.slice(-5), long.indexOf("aa"), long.indexOf("ba"));
// expect: 1000001 abca! -1 -1
console.log("x".repeat(300000).padEnd(750000, "y".repeat(300000)).lastIndexOf("x"));
// expect: 299999
const failure = (action) => {
  try {
    action();
  } catch (error) {
    return String(error);
  }
};
console.log(failure(() => "a".repeat(-1)));
// expect: RangeError: Invalid count value: -1
console.log(failure(() => "ab".repeat(2 ** 30)));
// expect: RangeError: Invalid string length
