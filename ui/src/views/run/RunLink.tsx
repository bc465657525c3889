import { useRights } from "../../api/rights";
import { links } from "../../app/links";

export function RunLink({ label }: { label: string }) {
  const rights = useRights();
  if (!rights.maySomewhere("register-job") || !rights.maySomewhere("plan-job")) return null;
  return (
    <a class="button primary" href={links.run}>
      {label}
    </a>
  );
}
