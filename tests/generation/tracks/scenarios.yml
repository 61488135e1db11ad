# Made up for these tests, in TidyBot's format.
- annotator_notes: Puzzles go in storage box 2, and baking things on the top shelf.
  room: pantry room
  receptacles: [storage box, storage box 2, top shelf]
  seen_objects: [jigsaw, icing sugar]
  seen_placements: [[jigsaw, storage box 2], [icing sugar, top shelf]]
  unseen_objects: [Rubik's cube, cream of tartar, crème de cassis, Jack-in-the-box]
  unseen_placements:
    - [Rubik's cube, storage box 2]
    - [cream of tartar, top shelf]
    - [crème de cassis, top shelf]
    - [Jack-in-the-box, storage box 2]
  tags: [category]
- annotator_notes: Soft things lie on the floor; the rest goes in the bowl.
  room: bedroom
  receptacles: [floor, bowl]
  seen_objects: [quilt, coin]
  seen_placements: [[quilt, floor], [coin, bowl]]
  unseen_objects: [cover, "No. 2 pencil, sharpened", bowl, 座布団]
  unseen_placements: [[cover, floor], ["No. 2 pencil, sharpened", bowl], [bowl, bowl], [座布団, floor]]
  tags: [attribute]
