import { useLayoutEffect, useState } from "preact/hooks";

export interface Observable {
  /** Returns the function that ends the subscription. */
  subscribe(listener: () => void): () => void;
}

/** A value that lives outside any component. */
export class Store<T> implements Observable {
  readonly #listeners = new Set<() => void>();
  #value: T;

  constructor(initial: T) {
    this.#value = initial;
  }

  get value(): T {
    return this.#value;
  }

  set(next: T): void {
    if (Object.is(next, this.#value)) return;
    this.#value = next;
    for (const listener of [...this.#listeners]) listener();
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, setSeen] = useState(store.value);
  useLayoutEffect(() => {
    setSeen(store.value);
    return store.subscribe(() => setSeen(store.value));
  }, [store]);
  return store.value;
}
