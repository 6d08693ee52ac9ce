<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>
<hierarchy rotation="0">
  <node index="0" text="" resource-id="" class="android.widget.FrameLayout" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[0,0][720,1280]">
    <node index="0" text="" resource-id="" class="android.widget.LinearLayout" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[0,0][720,1280]">
      <node index="0" text="" resource-id="android:id/content" class="android.widget.FrameLayout" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[0,48][720,1280]">
        <node index="0" text="" resource-id="" class="android.widget.LinearLayout" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[0,48][720,1280]">
          <node index="0" text="" resource-id="com.example.notepad:id/toolbar" class="android.view.ViewGroup" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[0,48][720,160]">
            <node index="0" text="" resource-id="" class="android.widget.ImageButton" package="com.example.notepad" content-desc="Navigate up" checkable="false" checked="false" clickable="true" enabled="true" focusable="true" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[0,48][112,160]" />
            <node index="1" text="New note" resource-id="" class="android.widget.TextView" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[144,77][420,131]" />
          </node>
          <node index="1" text="Write a note" resource-id="com.example.notepad:id/note" class="android.widget.EditText" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="true" enabled="true" focusable="true" focused="true" scrollable="false" long-clickable="true" password="false" selected="false" bounds="[0,160][720,1280]" />
        </node>
      </node>
    </node>
  </node>
</hierarchy>
