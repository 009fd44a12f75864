/** A row of large figures, each under its title. */
export function Tiles({ tiles }: { tiles: string[][] }) {
  return (
    <dl class="card tiles">
      {tiles.map(([title, figure]) => (
        <div key={title}>
          <dt>{title}</dt>
          <dd>{figure}</dd>
        </div>
      ))}
    </dl>
  );
}
