"""Turning a reply into a label or into steps, in three stages. docs/reference/replies.md has examples.

                            for both               for a label      for a plan
1. Remove the reasoning     replies
2. Find the final answer    markup, literals       final_label      layout, blocks, final_plan
3. Read it                                         mentions         lines, remarks, calls, steps

Start at `labels` or `plans`, which run the stages. `naming` adds free-text names to `plans`, and `wording` tells a
command from a comment. Everything here is pure and takes linear time, and nothing raises because of what a reply holds.
"""
