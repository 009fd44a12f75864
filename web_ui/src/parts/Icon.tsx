const PATHS = {
  chevron: "M6 4l4 4-4 4",
  down: "M4 6l4 4 4-4",
  close: "M4 4l8 8M12 4l-8 8",
  search: "M11 7a4 4 0 1 1-8 0 4 4 0 0 1 8 0zM10 10l3.5 3.5",
  flame: "M8 1.8c.4 3 4 4.3 4 8a4 4 0 0 1-8 0c0-1.4.6-2.4 1.4-3.2.3 1 .8 1.4 1.3 1.5C6.4 6 6.6 3.6 8 1.8z",
  download: "M8 2v8M4.5 7L8 10.5 11.5 7M3 13.5h10",
  upload: "M8 10.5v-8M4.5 6L8 2.5 11.5 6M3 13.5h10",
  moon: "M13.5 9.5A5.7 5.7 0 0 1 6.5 2.5a5.7 5.7 0 1 0 7 7z",
  sun: "M10.7 8a2.7 2.7 0 1 1-5.4 0 2.7 2.7 0 0 1 5.4 0zM8 1v1.5M8 13.5V15M1 8h1.5M13.5 8H15M3 3l1 1M12 12l1 1M3 13l1-1M12 4l1-1",
  help: "M5.5 5.8a2.5 2.5 0 1 1 3.7 2.2C8.4 8.5 8 9 8 10M8 12.7v.1",
  pencil: "M2.5 13.5l.7-3 7.8-7.8 2.3 2.3-7.8 7.8z",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9",
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
  info: "M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0zM8 7.5V11M8 5.2v.1",
  check: "M3 8.5l3.2 3.2L13 4.5",
  stop: "M4 4h8v8H4z",
  play: "M5 3l8 5-8 5z",
  filter: "M2 3h12L9.5 8.5V13l-3-1.5v-3z",
  swap: "M3 5.5h10l-2.5-2.5M13 10.5H3L5.5 13",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
};

export function Icon({ name }: { name: keyof typeof PATHS }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface IconButtonProps {
  icon: keyof typeof PATHS;
  label: string;
  onClick: () => void;
}

export function IconButton({ icon, label, onClick }: IconButtonProps) {
  return (
    <button type="button" class="icon-button" aria-label={label} title={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}
