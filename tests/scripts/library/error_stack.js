// The lines of a stack that lie in this file, without its folder.
const show = (stack) =>
  stack.split("\n").filter((line, i) => i === 0 || /inner|outer|Maker/.test(line)).join("|").replace(/[^ (]*error_stack/g, "");

function inner() { return new TypeError("bad"); }
function outer() { return inner(); }
console.log(show(outer().stack));
// expect: TypeError: bad|    at inner (.js:5:27)|    at outer (.js:6:27)

const renamed = outer();
renamed.name = "Other";
renamed.message = "changed";
console.log(renamed.stack.split("\n")[0], String(renamed));
// expect: Other: changed Other: changed

class Custom extends Error {}
Custom.prototype.name = "Custom";
class Maker { constructor() { this.error = new Custom(); } }
console.log(show(new Maker().error.stack));
// expect: Custom|    at new Maker (.js:18:44)

function innerCapture(target, skip) { Error.captureStackTrace(target, skip); return target; }
function outerCapture(target, skip) { return innerCapture(target, skip); }
console.log(show(outerCapture({ name: "Plain", message: "object" }).stack));
// expect: Plain: object|    at innerCapture (.js:22:45)|    at outerCapture (.js:23:46)
console.log(show(outerCapture({}, innerCapture).stack));
// expect: Error|    at outerCapture (.js:23:46)
console.log(Object.keys(outerCapture({})).length, Object.getOwnPropertyNames(outer()).join());
// expect: 0 stack,message

const replaced = outer();
replaced.stack = 42;
console.log(replaced.stack, Object.create(replaced).stack);
// expect: 42 42

Error.stackTraceLimit = 1;
console.log(show(outer().stack));
// expect: TypeError: bad|    at inner (.js:5:27)
Error.stackTraceLimit = 10;

Error.prepareStackTrace = (error, sites) => sites;
const [site] = outer().stack;
console.log(site.getFunctionName(), site.getLineNumber(), site.getColumnNumber(), site.getFileName().endsWith("stack.js"));
// expect: inner 5 27 true
Error.prepareStackTrace = () => new Error("nested").stack.split("\n")[0];
console.log(outer().stack);
// expect: Error: nested
