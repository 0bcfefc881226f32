// Writes a configuration as YAML, reads it back, and reports a faulty document.
import { dump, load } from "js-yaml";
import { digest } from "../drivers/digest.js";

const limits = { cpu: 0.5, memory: "512Mi" };
const service = (i) => ({ name: `service-${i}`, ports: [80, 8000 + i], limits, debug: "no", script: `cd /srv\nrun ${i}\n` });
const text = dump({ services: Array.from({ length: 600 }, (_, i) => service(i)) });
console.log(text.slice(0, 400));
console.log(digest(JSON.stringify(load(text))));
try {
  load("a: [1, 2\nb: 3");
} catch (error) {
  console.log(error.message);
}
