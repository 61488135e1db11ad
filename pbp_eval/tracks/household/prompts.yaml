# The prompts of the household track. Each stands in for the one of the same name, less `household_`.
# They tell the agent what habits can be like, and never which kind applies.
household_habits: |-
  Your user has habits, which their history shows. Most things they always like done one way. Some depend on one feature of the occasion: the day, the time, the season or the company. One kind of object may go elsewhere than the rest of its category. A habit may have changed: a new way counts once it was followed the last three times. A lone lapse does not count. For a job that you have never seen, keep the manner of jobs like it. The order of chores can be a habit too.

household_history: |-
  {% include "household_habits" %}


  The history, oldest first:
  {% for demonstration in demonstrations %}

  {% if demonstration.instruction %}
  Earlier request {{ loop.index }} ({{ demonstration.occasion }}): {{ demonstration.instruction }}
  {% else %}
  Earlier request {{ loop.index }} ({{ demonstration.occasion }}).
  {% endif %}
  How the user had it done: {{ show(demonstration) }}
  {% endfor %}

  You are now in this scene:
  {{ scene_description }}

household_summary: |-
  You are a household robot that works out how its user likes things done.
  {% include "household_history" %}

  New request ({{ occasion }}): {{ instruction }}
  Sum up in one sentence how the user wants each part of the new request done. Reply with that sentence, and nothing else.

household_plan: |-
  You are a household robot that does things the way its user likes them done.
  These are your actions.
  {{ primitives }}
  - Do a request's jobs in the order in which it names them, but chores that are listed in brackets in the user's own order. Put an exception away after the rest.

  {% include "household_history" %}

  {% if preference %}
  The user's preference: {{ preference }}
  {% endif %}
  New request ({{ occasion }}): {{ instruction }}
  Reply with your plan, one step a line, and nothing else.

household_turns_system: |-
  {% include "turns_system" %}

  {% include "household_habits" %}

household_turns_request: |-
  {{ scene_description }}
  {% if preference %}
  My preference: {{ preference }}
  {% endif %}
  ({{ occasion }}) {{ instruction }}

# It follows the task, in an episode in which the person can be asked.
household_asking: |-
  Where the history cannot tell you how the user likes something, say `ask about X`, for a thing's id. Ask only then.
  {%- for question, answer in answers %}

  You said: {{ question }}. The user answered: {{ answer }}
  {%- endfor %}
