
// Follows nbgrader's utils.js, whose dialogs take a message with a student's id in it for HTML.
createModal = (stock => (id, title, body, footer) =>
    stock(id, title, typeof body === "string" ? document.createTextNode(body) : body, footer)
)(createModal);
