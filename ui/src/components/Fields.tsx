import type { ComponentChildren, InputHTMLAttributes } from "preact";
import { useId } from "preact/hooks";

interface Control<T> {
  label: string;
  value: T;
  onChange: (value: T) => void;
}

type InputProps = Omit<InputHTMLAttributes, keyof Control<string>>;

/** Within a `.toolbar`, a field's label is for screen readers alone. */
function Field({
  label,
  children,
}: {
  label: string;
  children: (id: string) => ComponentChildren;
}) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children(id)}
    </div>
  );
}

export function TextField({ label, value, onChange, ...input }: Control<string> & InputProps) {
  return (
    <Field label={label}>
      {(id) => (
        <input
          id={id}
          autocomplete="off"
          spellcheck={false}
          {...input}
          value={value}
          onInput={(event) => onChange(event.currentTarget.value)}
        />
      )}
    </Field>
  );
}

export function FilterField(props: Control<string>) {
  return <TextField type="search" placeholder={props.label} {...props} />;
}

export function CodeField({ label, value, onChange, rows }: Control<string> & { rows: number }) {
  return (
    <Field label={label}>
      {(id) => (
        <textarea
          id={id}
          rows={rows}
          wrap="off"
          spellcheck={false}
          value={value}
          onInput={(event) => onChange(event.currentTarget.value)}
        />
      )}
    </Field>
  );
}

/** A value that is its own label, or both. */
export type Option = string | readonly [value: string, label: string];

export function Select({
  label,
  value,
  onChange,
  options,
}: Control<string> & { options: Option[] }) {
  return (
    <Field label={label}>
      {(id) => (
        <select id={id} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
          {options.map((option) => {
            const [choice, text] = typeof option === "string" ? [option, option] : option;
            return (
              <option key={choice} value={choice}>
                {text}
              </option>
            );
          })}
        </select>
      )}
    </Field>
  );
}

export function Checkbox({ label, value, onChange, hint }: Control<boolean> & { hint?: string }) {
  return (
    <label class="checkbox">
      <input
        type="checkbox"
        checked={value}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      <span>
        {label}
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}
