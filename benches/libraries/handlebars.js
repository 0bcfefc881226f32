// Compiles forty templates with helpers and partials, and renders invoices with them.
import Handlebars from "handlebars/dist/cjs/handlebars.js";
import { digest } from "../drivers/digest.js";

Handlebars.registerHelper("money", (cents) => (cents / 100).toFixed(2));
Handlebars.registerHelper("times", (a, b) => a * b);
Handlebars.registerHelper("above", function (value, options) {
  return value > options.hash.limit ? options.fn(this) : options.inverse(this);
});
Handlebars.registerPartial("line", "<td>{{name}}</td><td>{{money (times quantity cents)}}</td>");

const source = (n) => `<h1>Invoice {{id}}, layout ${n}</h1>
{{#with customer}}<p>{{name}}{{#if company}} of {{{company}}}{{/if}}</p>{{/with}}
{{#each lines as |line index|}}
  <tr class="{{#if @first}}first{{else if @last}}last{{/if}}" id="{{../id}}-{{index}}">
    {{> line}} {{#above line.quantity limit=${n % 7}}}bulk{{else}}single{{/above}}
  </tr>
{{else}}
  <p>Nothing to pay.</p>
{{/each}}`;

const invoice = (id) => ({
  id,
  customer: { name: `<Customer & ${id}>`, company: id % 2 ? "<b>Docks</b>" : null },
  lines: Array.from({ length: id % 12 }, (_, i) => ({ name: `Part "${i}"`, quantity: i + 1, cents: 199 + id })),
});

const templates = Array.from({ length: 40 }, (_, n) => Handlebars.compile(source(n)));
const pages = Array.from({ length: 1000 }, (_, id) => templates[id % templates.length](invoice(id)));
console.log(pages[3]);
console.log(digest(pages.join("")));
