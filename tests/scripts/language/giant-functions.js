// Generated code can be far bigger than a frame.
const list = (count, make, separator) => Array.from({ length: count }, (_, i) => make(i)).join(separator);

const spilled = Function(`
  ${list(9000, (i) => `var v${i} = ${i}; let w${i} = v${i} + 1;`, "")}
  try { late; } catch (error) { w8999 += error.name; }
  let late;
  for (v8999 of [7]) [v8998, w8998] = [w8998, v8998];
  return [v0, v8998, w8998, v8999++, w8999].join();`);
console.log(spilled()); // expect: 0,8999,8998,7,9000ReferenceError

console.log(eval(`((...all) => all.length + all[999])(${list(1000, String, ",")})`)); // expect: 1999
console.log(eval(`[${list(300, (i) => (i % 100 ? i : ""), ",")}]`).filter(() => true).length); // expect: 297
console.log(Object.values(eval(`({${list(300, (i) => `p${i % 200}: ${i}`, ",")}})`)).reduce((a, b) => a + b)); // expect: 39900
console.log(eval("`" + list(200, (i) => `\${${i}}`, "-") + "`").length); // expect: 689
console.log(eval("((strings, ...values) => strings.length + values[599])`" + list(600, (i) => `\${${i}}`, "") + "`")); // expect: 1200
console.log(Function("a", `return ${list(3000, () => "a", "+")}`)(2)); // expect: 6000
