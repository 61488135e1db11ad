<!-- A holonomic base, and a mast on which the head and a telescopic arm each ride. arm.py repeats the lengths. -->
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
      <geom type="cylinder" size="0.2 0.065" pos="0 0 0.085"/>
      <geom type="box" size="0.02 0.05 0.8" pos="-0.17 -0.04 0.92"/>
      <!-- It is drawn apart from the base, which is seldom in view. -->
      <body name="mast"/>
      <body name="carriage" pos="-0.1 -0.14 0">
        <joint type="slide" axis="0 0 1"/>
        <geom type="box" size="0.06 0.05 0.03" pos="-0.02 0.02 -0.04"/>
        <body name="outer_boom">
          <joint axis="0 0 1"/>
          <geom type="capsule" size="0.025" fromto="-0.04 0 0 0.22 0 0"/>
          <body name="middle_boom">
            <joint name="slide" type="slide" axis="1 0 0"/>
            <geom type="capsule" size="0.021" fromto="-0.04 0 0 0.22 0 0"/>
            <body name="inner_boom">
              <joint type="slide" axis="1 0 0"/>
              <geom type="capsule" size="0.018" fromto="-0.04 0 0 0.24 0 0"/>
              <body name="wrist" pos="0.24 0 0">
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
        </body>
      </body>
      <body name="head" pos="-0.09 0 0">
        <joint type="slide" axis="0 0 1"/>
        <joint axis="0 0 1"/>
        <joint axis="0 1 0"/>
        <geom type="sphere" size="0.08" pos="-0.04 0 0"/>
        <camera name="ego" fovy="66" xyaxes="0 -1 0 0 0 1"/>
      </body>
    </body>
  </worldbody>
</mujoco>
