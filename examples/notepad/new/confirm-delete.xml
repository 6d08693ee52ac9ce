<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>
<hierarchy rotation="0">
  <node index="0" text="" resource-id="" class="android.widget.FrameLayout" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[0,0][720,1280]">
    <node index="0" text="" resource-id="android:id/content" class="android.widget.FrameLayout" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[56,468][664,812]">
      <node index="0" text="" resource-id="android:id/parentPanel" class="android.widget.LinearLayout" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[56,468][664,812]">
        <node index="0" text="" resource-id="android:id/topPanel" class="android.widget.LinearLayout" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[56,468][664,572]">
          <node index="0" text="Delete this note?" resource-id="android:id/alertTitle" class="android.widget.TextView" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[104,510][616,564]" />
        </node>
        <node index="1" text="" resource-id="android:id/contentPanel" class="android.widget.FrameLayout" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[56,572][664,692]">
          <node index="0" text="It cannot be brought back." resource-id="android:id/message" class="android.widget.TextView" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[104,596][616,644]" />
        </node>
        <node index="2" text="" resource-id="android:id/buttonPanel" class="android.widget.LinearLayout" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[56,692][664,812]">
          <node index="0" text="No" resource-id="android:id/button2" class="android.widget.Button" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="true" enabled="true" focusable="true" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[376,704][504,800]" />
          <node index="1" text="Yes" resource-id="android:id/button1" class="android.widget.Button" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="true" enabled="true" focusable="true" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[512,704][640,800]" />
        </node>
      </node>
    </node>
  </node>
</hierarchy>
