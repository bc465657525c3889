// Builds the `filter` parameter of a list. A clause without a value is left out.

export function equals(field: string, value: string): string {
  return value && `${field} == ${JSON.stringify(value)}`;
}

export function contains(field: string, text: string): string {
  const literal = text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return text && `${field} matches ${JSON.stringify(`(?i)${literal}`)}`;
}

function joined(word: string, clauses: string[]): string {
  const present = clauses.filter(Boolean);
  return present.length > 1 ? `(${present.join(` ${word} `)})` : (present[0] ?? "");
}

export const allOf = (...clauses: string[]): string => joined("and", clauses);
export const anyOf = (...clauses: string[]): string => joined("or", clauses);
