// Runs a file as a classic script. Node would wrap it in a function, and its globals would become locals.
const file = process.argv[2];
require("node:vm").runInThisContext(require("node:fs").readFileSync(file, "utf8"), file);
