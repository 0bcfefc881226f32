import { order } from "./_order.mjs";

order.push("slow starts");
await null;
order.push("slow ends");
