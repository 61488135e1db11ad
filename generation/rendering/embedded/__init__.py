"""The embedded simulator: floor plans, motion on MuJoCo, and drawing with moderngl. Lengths are in metres.

Each room starts at its real size, up to 6 by 4.2 m, or smaller if it would be nearly bare, and grows until the robot
can reach everything. Furniture sizes are held to a range that the robot can use, so small kitchens and closets end
larger than the real ones. Rooms are joined doorway to doorway, so a way may lead through a bedroom. Pictures, mirrors,
fixed windows and rugs for which no place remains are left out.

A recording's light and colours follow from its scene and its things at the start, never from its preference or plan.
Objects keep their colours, and a room whose light is off is always far darker than a lit one. Windows look onto a
building and gardens are paved, so that one recording can serve occasions in summer and in winter.

The robot has a round base that drives in any direction, and a mast on which its head and a telescopic arm ride. It
carries its load where the head camera sees it. After each step that changes the world the head rests on the result,
with the camera wide for a place and narrow for an amount, a doneness or a cut.

The base follows A* between waypoints. The arm has closed-form inverse kinematics, and where its straight reach collides
in MuJoCo, OMPL's RRT-Connect finds a way round. Objects collide as upright cylinders, and are scaled to fit 24 cm
across and 21 cm high.

The tests act out a recording of every preference and every scene, and random legal plans. They check that the robot
passes through nothing, that nothing teleports, and that whatever is picked, changed or placed covers at least 200
pixels of `ego`.
"""
