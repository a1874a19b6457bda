"""From YAML to a Game. A scenario is read once, and `scenario.build` then takes it through the steps in order.

1. `yaml_text` parses the file into plain data, and notes the line of each key.
2. `overrides` reads the keys that are set from outside the file. A `Draft`, in `draft`, holds both and merges them.
3. `validation` checks each key against `schema`, whose kinds of value are in `values`, and gives typed `Settings`.
4. `consistency` refuses keys that are valid alone but not together.
5. `sources` finds the tasks, and `defaults` fills in the settings that depend on them.
6. `building` turns the complete settings into a `Game`, which `consistency` checks for its size and strategies.

Steps 3 to 6 do not know where a key was written. They raise a `SettingError` that names the key, and `Draft.locate`
adds the file and line, or the option that set it.

The other files serve a scenario that has been read. `cautions` warns of doubtful designs, `grid` makes the cells of a
sweep, and `for_pay` reads only what real pay needs. `bundled` and `template` supply scenarios to start from, and
`registering` and `plugins` add users' own parts.
"""
