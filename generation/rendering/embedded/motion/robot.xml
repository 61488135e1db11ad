<!-- A holonomic base, a lift, a two-link arm with a two-axis wrist, a gripper and a head. arm.py repeats the lengths. -->
<mujoco>
  <compiler angle="radian"/>
  <default>
    <!-- The robot touches the home and the objects, but not itself. -->
    <geom contype="1" conaffinity="0" group="3"/>
  </default>
  <worldbody>
    <body name="base">
      <joint type="slide" axis="1 0 0"/>
      <joint type="slide" axis="0 1 0"/>
      <joint axis="0 0 1"/>
      <geom type="cylinder" size="0.235 0.065" pos="0 0 0.085"/>
      <geom type="box" size="0.035 0.045 0.8" pos="-0.13 0 0.92"/>
      <body name="carriage">
        <joint type="slide" axis="0 0 1"/>
        <geom type="box" size="0.1 0.075 0.07" pos="-0.09 0 0.02"/>
        <body name="upper_arm">
          <joint axis="0 0 1"/>
          <geom type="capsule" size="0.035" fromto="0 0 0.04 0.36 0 0.04"/>
          <body name="forearm" pos="0.36 0 0">
            <joint axis="0 0 1"/>
            <geom type="capsule" size="0.026" fromto="0 0 0 0.36 0 0"/>
            <body name="wrist" pos="0.36 0 0">
              <joint axis="0 0 1"/>
              <geom type="capsule" size="0.022" fromto="0 0 0 0 0 -0.06"/>
              <body name="hand" pos="0 0 -0.06">
                <joint axis="0 1 0"/>
                <geom type="capsule" size="0.02" fromto="0 0 0 0.09 0 0"/>
                <geom type="box" size="0.012 0.048 0.013" pos="0.105 0 0"/>
                <body name="left_finger">
                  <joint type="slide" axis="0 1 0"/>
                  <geom type="box" size="0.044 0.004 0.006" pos="0.156 0.004 0"/>
                </body>
                <body name="right_finger">
                  <joint type="slide" axis="0 -1 0"/>
                  <geom type="box" size="0.044 0.004 0.006" pos="0.156 -0.004 0"/>
                </body>
                <!-- What is held pivots between the fingertips. The slides lead to its centre. -->
                <body name="held" pos="0.2 0 0">
                  <joint axis="0 1 0"/>
                  <joint type="slide" axis="1 0 0"/>
                  <joint type="slide" axis="0 0 1"/>
                  <geom name="held" type="cylinder" size="0.12 0.12"/>
                </body>
              </body>
            </body>
          </body>
        </body>
        <body name="head" pos="0.03 0 0.42">
          <joint axis="0 0 1"/>
          <joint axis="0 1 0"/>
          <geom type="sphere" size="0.09" pos="-0.06 0 0"/>
          <camera name="ego" fovy="58" xyaxes="0 -1 0 0 0 1"/>
        </body>
      </body>
    </body>
  </worldbody>
</mujoco>
