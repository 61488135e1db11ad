# A request is spoken in one of these frames.
frames: ["{}.", "Please {}.", "Could you {}?", "Would you {}, please?", "I'd like you to {}.", "When you have a moment, {}."]
# Chores are listed in random order, so the request must not suggest one.
chore_frames: ["Please see to these: {}.", "Today's jobs, in no particular order: {}.", "These all need doing: {}."]
# A distractor is asked for like this.
errands: ["Also put {} {place}.", "And {} goes {place}.", "Leave {} {place} as well."]
