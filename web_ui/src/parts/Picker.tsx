interface PickerProps<Value> {
  label: string;
  /** What picking nothing is called. */
  none: string;
  options: { value: Value; text: string; disabled?: boolean }[];
  value: Value | undefined;
  onChange: (value: Value | undefined) => void;
}

/** A drop-down list that narrows what is shown, and stands out while it does. */
export function Picker<Value>({ label, none, options, value, onChange }: PickerProps<Value>) {
  const isListed = value === undefined || options.some((option) => option.value === value);
  const all = isListed ? options : [...options, { value, text: String(value), disabled: false }];
  return (
    <select
      class={value === undefined ? "picker" : "picker narrowing"}
      aria-label={label}
      value={all.findIndex((option) => option.value === value)}
      onChange={({ currentTarget }) => onChange(all[Number(currentTarget.value)]?.value)}
    >
      <option value={-1}>{none}</option>
      {all.map(({ text, disabled }, place) => (
        <option key={place} value={place} disabled={disabled}>
          {text}
        </option>
      ))}
    </select>
  );
}
