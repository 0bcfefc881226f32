// Renders the pages of a catalogue on the server, with classes, hooks and a context.
import { Component, Fragment, createContext, h } from "preact";
import { useContext, useMemo, useState } from "preact/hooks";
import { render } from "preact-render-to-string";
import { digest } from "../drivers/digest.js";

const Currency = createContext("$");

function Price({ cents }) {
  const currency = useContext(Currency);
  const text = useMemo(() => (cents / 100).toFixed(2), [cents]);
  return h("span", { class: "price", style: { fontWeight: cents > 5000 ? 700 : 400, marginLeft: "4px" } }, currency, text);
}

function Product({ id, name, cents, tags }) {
  const [open] = useState(id % 5 === 0);
  const details = open && h("ul", null, tags.map((tag) => h("li", { key: tag }, tag)));
  const choice = h("input", { type: "checkbox", checked: open, onInput() {} });
  return h("article", { "data-id": id, title: name }, h("h2", null, name), h(Price, { cents }), choice, details);
}

class Catalogue extends Component {
  static getDerivedStateFromProps({ products }) {
    return { count: products.length };
  }

  render({ products }, { count }) {
    const items = products.map((product) => h(Product, { key: product.id, ...product }));
    return h(Fragment, null, h("h1", null, count, " products"), h(Currency.Provider, { value: "€" }, items));
  }
}

const product = (id) => ({ id, name: `Rope "${id}" <new>`, cents: (id * 379) % 9000, tags: ["deck", "rigging & sails"] });
const page = (first, length) => render(h(Catalogue, { products: Array.from({ length }, (_, i) => product(first + i)) }));
console.log(page(0, 3));
console.log(digest(Array.from({ length: 60 }, (_, n) => page(n * 100, 100)).join("")));
