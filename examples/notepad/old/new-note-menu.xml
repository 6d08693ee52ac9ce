<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>
<hierarchy rotation="0">
  <node index="0" text="" resource-id="" class="android.widget.FrameLayout" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[0,0][720,1280]">
    <node index="0" text="" resource-id="android:id/content" class="android.widget.FrameLayout" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[96,1008][624,1248]">
      <node index="0" text="" resource-id="android:id/expanded_menu" class="android.widget.ListView" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="true" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[96,1024][624,1232]">
        <node index="0" text="" resource-id="" class="android.widget.LinearLayout" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="true" enabled="true" focusable="true" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[96,1024][624,1128]">
          <node index="0" text="" resource-id="" class="android.widget.RelativeLayout" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[136,1053][592,1099]">
            <node index="0" text="Save" resource-id="android:id/title" class="android.widget.TextView" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[136,1053][592,1099]" />
          </node>
        </node>
        <node index="1" text="" resource-id="" class="android.widget.LinearLayout" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="true" enabled="true" focusable="true" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[96,1128][624,1232]">
          <node index="0" text="" resource-id="" class="android.widget.RelativeLayout" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[136,1157][592,1203]">
            <node index="0" text="Discard" resource-id="android:id/title" class="android.widget.TextView" package="com.example.notepad" content-desc="" checkable="false" checked="false" clickable="false" enabled="true" focusable="false" focused="false" scrollable="false" long-clickable="false" password="false" selected="false" bounds="[136,1157][592,1203]" />
          </node>
        </node>
      </node>
    </node>
  </node>
</hierarchy>
