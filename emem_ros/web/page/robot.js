// The robot: where it is, what it does and asks, and the buttons that send and stop it.

const robot = {state: null, closedTask: null, asked: null};
const mayDrive = () => live.editable && Boolean(robot.state);

const errandButtons = what => mayDrive() && robot.state.planner &&
  [button("Find", "find", what, {class: "main"}), button("Fetch…", "fetch", what, {class: "main"})];

async function command(what, fields) {
  await post(`robot/${what}`, fields);
  robot.loop.wake();
}
const attempt = promise => promise.catch(error => say("fault", sentence(error)));

Object.assign(actions, {
  find: what => attempt(command("send", {errand: "find", what})),
  fetch: what => ask(`Fetch ${what}`, placeField("Put it at (empty to hand it over where the robot is now)", {}), "Fetch",
    ({place}) => command("send", {errand: "fetch", what, place})),
  errand: () => ask("Send the robot", [field("To", "errand", {choices: ["find", "fetch"]}), field("What", "what", {value: app.query, ...needed})], "Go",
    fields => command("send", fields)),
  stop: () => command("stop").catch(error => say("fault", `The robot was NOT stopped. ${sentence(error)}`)),
  resume: () => attempt(command("resume")),
  reply: answer => attempt(command("answer", {question: robot.asked, answer: answer ?? byId("reply").value})),
  closeTask(id) {
    robot.closedTask = id;
    drawRobot();
  },
});
document.addEventListener("keydown", event => event.key === "Enter" && !event.isComposing && event.target.id === "reply" && actions.reply());

function drawRobot() {
  const {planner, question, task} = robot.state;
  show("controls", mayDrive() && [button("Send…", "errand", undefined, {disabled: planner ? undefined : ""}), button("Stop", "stop", undefined, {class: "stop"})]);
  robot.asked = question?.id;
  show("question", question && html("div", {class: "banner urgent", "data-question": question.id}, html("span", {}, html("b", {}, "The robot asks: "), question.text),
    mayDrive() && [question.options.slice(0, 6).map(option => button(option, "reply", option)),
      html("input", {id: "reply", autocomplete: "off", placeholder: "Your own words", "aria-label": "Your answer"}), button("Answer", "reply", undefined, {class: "main"})]));
  const running = task?.succeeded === null;
  show("task",
    planner === "paused" && banner("urgent", html("span", {}, "The robot is stopped, and will not move until it is resumed."), mayDrive() && button("Resume", "resume")),
    task && task.id !== robot.closedTask && banner(task.succeeded === false ? "fault" : "",
      html("span", {}, html("b", {}, `${task.what}: `), task.news), !running && button("OK", "closeTask", task.id)),
    !running && planner === "task" && banner("", html("span", {}, "The robot is busy with a task from elsewhere.")),
    planner === "rescan" && banner("", html("span", {}, "The robot is looking again at what is no longer fresh.")));
}

// The memory corrects the localiser against the room, and the robot is drawn in the memory's frame.
function placeRobot() {
  const pose = app.past ? null : robot.state?.pose, [dx, dy, turn] = live.correction, [cos, sin] = [Math.cos(turn), Math.sin(turn)];
  const wanted = pose && [dx + cos * pose[0] - sin * pose[1], dy + sin * pose[0] + cos * pose[1], pose[2] + turn].map(value => +value.toFixed(2));
  const moved = String(wanted ?? null) !== String(app.robot);
  if (moved) app.robot = wanted ?? null;
  return moved;
}

robot.loop = repeating(async () => {
  const reply = await get("robot").catch(() => null), [had, couldGo] = [app.robot, robot.state?.planner];
  if (!reply?.robot) return reply ? 10 : 1;
  robot.state = reply.robot;
  drawRobot();
  const moved = placeRobot();
  if (!couldGo !== !robot.state.planner || !had !== !app.robot) draw();
  else if (moved) drawMarkers();
  return 0.25;
});
