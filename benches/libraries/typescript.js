// Type-checks a program against the ES2015 library declarations, and emits ES5 and a declaration file.
import ts from "typescript";
import es5 from "typescript/lib/lib.es5.d.ts" with { type: "text" };
import core from "typescript/lib/lib.es2015.core.d.ts" with { type: "text" };
import collection from "typescript/lib/lib.es2015.collection.d.ts" with { type: "text" };
import iterable from "typescript/lib/lib.es2015.iterable.d.ts" with { type: "text" };
import promise from "typescript/lib/lib.es2015.promise.d.ts" with { type: "text" };
import symbol from "typescript/lib/lib.es2015.symbol.d.ts" with { type: "text" };
import store from "./inputs/store.ts" with { type: "text" };

const library = [es5, core, collection, iterable, promise, symbol].join("\n").replace(/^\/\/\/ <reference.*/gm, "");
const files = new Map([["/lib.d.ts", library], ["/store.ts", store]]);
const host = {
  getSourceFile: (name, version) => (files.has(name) ? ts.createSourceFile(name, files.get(name), version) : undefined),
  getDefaultLibFileName: () => "/lib.d.ts",
  getCurrentDirectory: () => "/",
  getCanonicalFileName: (name) => name,
  useCaseSensitiveFileNames: () => true,
  getNewLine: () => "\n",
  fileExists: (name) => files.has(name),
  readFile: (name) => files.get(name),
  writeFile: (name, text) => console.log(`// ${name}\n${text}`),
};
const options = { strict: true, target: ts.ScriptTarget.ES5, downlevelIteration: true, declaration: true, types: [] };
const program = ts.createProgram(["/store.ts"], options, host);
for (const diagnostic of ts.getPreEmitDiagnostics(program)) console.log(ts.formatDiagnostic(diagnostic, host));
program.emit();
