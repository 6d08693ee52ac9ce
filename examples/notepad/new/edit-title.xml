<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>
<hierarchy rotation="0">
  <node index="0" text="" resource-id="" class="android.widget.FrameLayout" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[0,0][720,1280]">
    <node index="0" text="" resource-id="android:id/content" class="android.widget.FrameLayout" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[56,468][664,812]">
      <node index="0" text="" resource-id="android:id/parentPanel" class="android.widget.LinearLayout" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[56,468][664,812]">
        <node index="0" text="" resource-id="android:id/topPanel" class="android.widget.LinearLayout" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[56,468][664,572]">
          <node index="0" text="Note title" resource-id="android:id/alertTitle" class="android.widget.TextView" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[104,510][616,564]" />
        </node>
        <node index="1" text="" resource-id="android:id/contentPanel" class="android.widget.FrameLayout" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[56,572][664,692]">
          <node index="0" text="note1" resource-id="com.example.notepad:id/title_field" class="android.widget.EditText" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="true" enabled="true" focusable="true" focused="true" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[104,588][616,676]" />
        </node>
        <node index="2" text="" resource-id="android:id/buttonPanel" class="android.widget.LinearLayout" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[56,692][664,812]">
          <node index="0" text="Cancel" resource-id="android:id/button2" class="android.widget.Button" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="true" enabled="true" focusable="true" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[376,704][504,800]" />
          <node index="1" text="OK" resource-id="android:id/button1" class="android.widget.Button" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="true" enabled="true" focusable="true" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[512,704][640,800]" />
        </node>
      </node>
    </node>
  </node>
</hierarchy>
