*** Settings ***
Documentation       Adding, discarding and deleting notes. The app starts with a note named note1.
Resource            notepad.resource
Test Setup          Open NotePad
Test Teardown       Close Application


*** Test Cases ***
Add A Note And Save It
    Start A New Note
    Input Text    ${NOTE_FIELD}    Buy milk
    Choose From Menu    ${MENU_SAVE}
    Wait Until Element Is Visible    ${NOTE_LIST}
    Page Should Contain Text    Buy milk

Add A Note And Discard It
    Start A New Note
    Input Text    ${NOTE_FIELD}    Buy milk
    Choose From Menu    ${MENU_DISCARD}
    Wait Until Element Is Visible    ${NOTE_LIST}
    Page Should Not Contain Text    Buy milk

Delete A Note
    Click Text    note1
    Wait Until Element Is Visible    ${NOTE_FIELD}
    Choose From Menu    ${MENU_DELETE}
    Wait Until Element Is Visible    ${NOTE_LIST}
    Page Should Not Contain Text    note1
