"""Tables, sentences and colours that the window, the terminal and the workbook share."""
