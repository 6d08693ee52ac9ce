*** Settings ***
Library     AppiumLibrary


*** Variables ***
${APPIUM_URL}       http://127.0.0.1:4723
${KEYCODE_MENU}     82

${NOTE_LIST}        id=note_list
${NOTE_FIELD}       id=note

${MENU_ADD}         //android.widget.TextView[@text="Add note"]
${MENU_SAVE}        //android.widget.TextView[@text="Save"]
${MENU_DISCARD}     //android.widget.TextView[@text="Discard"]
${MENU_DELETE}      //android.widget.TextView[@text="Delete"]


*** Keywords ***
Open NotePad
    Open Application    ${APPIUM_URL}    platformName=Android    automationName=UiAutomator2
    ...    appPackage=com.example.notepad    appActivity=.NotesList
    Wait Until Element Is Visible    ${NOTE_LIST}

Start A New Note
    Choose From Menu    ${MENU_ADD}
    Wait Until Element Is Visible    ${NOTE_FIELD}

Choose From Menu
    [Arguments]    ${item}
    Press Keycode    ${KEYCODE_MENU}
    Wait Until Element Is Visible    ${item}
    Click Element    ${item}
