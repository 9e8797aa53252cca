import { useConnection } from "../shared/connection";
import { Button } from "../shared/controls";
import type { CommandArguments, CommandName } from "../shared/protocol";

interface CommandButtonProps<Name extends CommandName> {
  label: string;
  command: Name;
  args: CommandArguments<Name>;
  primary?: boolean;
}

export function CommandButton<Name extends CommandName>({ command, args, ...props }: CommandButtonProps<Name>) {
  const connection = useConnection();
  return <Button {...props} onClick={() => connection.sendNotification(command, args)} />;
}

interface LogSliderProps {
  label: string;
  value: number;
  exponents: [minimum: number, maximum: number];
  onChange: (value: number) => void;
}

/** A slider over powers of ten. */
export function LogSlider({ label, value, exponents, onChange }: LogSliderProps) {
  return (
    <label class="kd-slider">
      {label}
      <input
        type="range"
        min={exponents[0]}
        max={exponents[1]}
        step={0.1}
        defaultValue={Math.log10(value)}
        aria-valuetext={String(value)}
        onChange={(event) => onChange(Number((10 ** event.currentTarget.valueAsNumber).toPrecision(2)))}
      />
      <strong>{value}</strong>
    </label>
  );
}

export const getTokenStyle = (colour?: string) => ({ "--kd-topic-colour": colour, "--kd-word-weight": 1.4 });
