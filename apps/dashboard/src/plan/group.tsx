import { memberName, stepsOf, type PlanItem, type PlannedObject } from "@trimtab/protocol/plan";
import { describeCount } from "@trimtab/protocol/wording";
import { Fold } from "../parts/layout.tsx";
import { classOf, Items, Paged } from "./items.tsx";

interface GroupProps {
  readonly group: PlanItem;
  readonly open: boolean;
  /** Whether its members are only those that a search found. */
  readonly isSearched: boolean;
}

/** Objects to which the same would happen: what that is for one of them, and who they are. */
export function Group({
  group: { text, tone, example, members = [], items = [] },
  open,
  isSearched,
}: GroupProps) {
  const objects = describeCount(members.length, "object");
  return (
    <div className="card group">
      <Fold summary={<span className={`toned ${classOf(tone)}`}>{text}</span>} open={open}>
        {() => (
          <div className="folds">
            {(isSearched || members.length > 1) && (
              <Fold summary={isSearched ? `${objects} found` : `All ${objects}`} open={isSearched}>
                {() => <Members members={members} />}
              </Fold>
            )}
            <p className="muted">For {example && memberName(example)}:</p>
            <Items items={items} />
          </div>
        )}
      </Fold>
    </div>
  );
}

function Members({ members }: { members: readonly PlannedObject[] }) {
  return (
    <div className="below">
      <Paged all={members}>
        {(member, index) => (
          <Fold key={index} summary={memberName(member.object)} open={members.length === 1}>
            {() => (
              <div className="below">
                <Items items={stepsOf(member)} />
              </div>
            )}
          </Fold>
        )}
      </Paged>
    </div>
  );
}
