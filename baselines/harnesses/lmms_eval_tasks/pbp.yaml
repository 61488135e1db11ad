group: pbp
task:
  - pbp_action_preference
  - pbp_action_preference_blind
  - pbp_action_end_to_end
  - pbp_action_two_stage_gt
  - pbp_option_preference
  - pbp_option_preference_blind
  - pbp_option_end_to_end
  - pbp_option_two_stage_gt
  - pbp_sequence_preference
  - pbp_sequence_preference_blind
  - pbp_sequence_end_to_end
  - pbp_sequence_two_stage_gt
