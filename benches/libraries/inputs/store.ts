// The program that the TypeScript job compiles. The last three statements are wrong on purpose.
export type Result<T, E = Error> = { ok: true; value: T } | { ok: false; error: E };
export type DeepReadonly<T> = T extends object ? { readonly [K in keyof T]: DeepReadonly<T[K]> } : T;
export type Handlers<E> = { [K in keyof E & string as `on${Capitalize<K>}`]?: (event: E[K]) => void };

export enum Status { Draft, Paid, Shipped }

export interface Order {
  id: number;
  status: Status;
  lines: { sku: string; quantity: number; cents: number }[];
}

export class Emitter<Events> {
  private listeners: { [K in keyof Events]?: ((event: Events[K]) => void)[] } = {};

  on<K extends keyof Events>(name: K, listener: (event: Events[K]) => void): this {
    (this.listeners[name] ??= []).push(listener);
    return this;
  }

  protected emit<K extends keyof Events>(name: K, event: Events[K]) {
    this.listeners[name]?.forEach((listener) => listener(event));
  }
}

export class Store<T extends { id: number }> extends Emitter<{ saved: T; removed: number }> {
  private rows = new Map<number, T>();

  async update(id: number, change: Partial<Omit<T, "id">>): Promise<Result<T, string>> {
    const row = await Promise.resolve(this.rows.get(id));
    if (!row) return { ok: false, error: `no row ${id}` };
    const value = { ...row, ...change };
    this.rows.set(id, value);
    this.emit("saved", value);
    return { ok: true, value };
  }

  groupBy<K extends keyof T>(key: K) {
    const groups = new Map<T[K], T[]>();
    for (const [, row] of this.rows) groups.set(row[key], [...(groups.get(row[key]) ?? []), row]);
    return groups;
  }
}

export const total = ({ lines }: DeepReadonly<Order>) =>
  lines.map(({ quantity, cents }) => quantity * cents).reduce((a, b) => a + b, 0);

export const orders = new Store<Order>().on("saved", (order) => total(order));
orders.update(1, { status: "paid" });
orders.groupBy("customer");
export const handlers: Handlers<{ saved: Order }> = { onSaved: (order: string) => order.length };
