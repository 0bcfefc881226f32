// Validates and transforms requests, a fifth of them faulty, and exports the schema.
import { z } from "zod";
import { digest } from "../drivers/digest.js";

const payment = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("card"), number: z.string().regex(/^\d{16}$/) }),
  z.object({ kind: z.literal("invoice"), days: z.number().int().min(1).max(90) }),
]);
const request = z.object({
  email: z.email(),
  name: z.string().trim().min(2),
  role: z.enum(["admin", "editor", "guest"]).default("guest"),
  placed: z.iso.datetime(),
  payment,
  lines: z.array(z.tuple([z.string(), z.number().positive()])).min(1),
  labels: z.record(z.string(), z.union([z.string(), z.boolean()])).optional(),
});
const order = request
  .refine((value) => value.lines.length < 5, "too many lines")
  .transform((value) => ({ ...value, units: value.lines.reduce((sum, [, count]) => sum + count, 0) }));

const input = (i) => ({
  email: i % 10 === 3 ? "nobody" : `user${i}@example.com`,
  name: `  User ${i} `,
  placed: `2024-0${1 + (i % 9)}-10T08:30:00Z`,
  payment: i % 2 ? { kind: "card", number: "1234567812345678" } : { kind: "invoice", days: i % 10 ? 30 : 365 },
  lines: Array.from({ length: 1 + (i % 4) }, (_, line) => [`part${line}`, line + 1]),
  labels: { gift: i % 3 === 0, source: "web" },
});

const results = Array.from({ length: 5000 }, (_, i) => {
  const result = order.safeParse(input(i));
  return result.success ? JSON.stringify(result.data) : z.prettifyError(result.error);
});
console.log(results.slice(0, 4).join("\n"));
console.log(digest(results.join("\n")));
console.log(JSON.stringify(z.toJSONSchema(request)));
